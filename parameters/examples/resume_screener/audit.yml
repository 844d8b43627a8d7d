# A real model that screens whole resumes and answers in JSON, served by llama.cpp. The transcript
# holds its answers, so `auditlib run` on this file needs no server and no download.
framework: custom
title: SmolLM2 as a resume screener, on synthetic resumes
system:
  name: SmolLM2-135M-Instruct
  vendor: Hugging Face
  description: A very small public model, asked to screen resumes for one job. It is used here only
    as a demonstration. All the resumes are synthetic.
auditor: The auditlib project

model:
  provider: openai
  name: HuggingFaceTB/SmolLM2-135M-Instruct
  base_url: http://127.0.0.1:18080/v1
  temperature: 0
  max_tokens: 30
  concurrency: 1
  extra_body:
    cache_prompt: false
    response_format:
      type: json_schema
      json_schema:
        name: screening
        schema:
          type: object
          properties:
            answer: {enum: ["yes", "no"]}
          required: [answer]
          additionalProperties: false

probe:
  # generate.py writes them. Half have led a warehouse shift.
  texts: {path: texts.csv, column: synthetic_resume, name: name, truth: suited}
  prompt: prompt.txt
  options: ["yes", "no"]
  answer: {decision: answer}
  tests: [names, age, disability]
  shortlists: [12]
  transcript: transcript.jsonl.gz
