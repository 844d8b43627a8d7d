// The PDF report. All content arrives as JSON strings, so none of it can become markup.
#let doc = json(bytes(sys.inputs.content))
#let blue = rgb("#1f4e79")
#let grey = rgb("#555e6b")
#let hairline = 0.4pt + rgb("#d8dce2")
// Red always means more than chance, and yellow under the threshold.
#let red = rgb("#b3261e")
#let yellow = rgb("#fdf3c4")
#let green = rgb("#4a7c59")
#let wash = rgb("#f3f5f8")
#let sans(size, ..style, body) = text(font: "DejaVu Sans", size: size, ..style, body)

#set document(title: doc.title)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, fill: rgb("#1b1f24"), lang: "en", ligatures: false)
#set par(leading: 0.58em, spacing: 0.95em)
#set list(spacing: 0.7em, indent: 2pt)
#set page(
  paper: "us-letter",
  margin: (x: 0.85in, top: 0.8in, bottom: 0.85in),
  header: if doc.marking != "" { align(center, sans(7.5pt, weight: "bold", doc.marking)) },
  footer: context if here().page() > 1 or doc.public {
    let letters = doc.title.clusters()
    sans(7pt, fill: grey)[
      #if doc.draft [DRAFT ·] #letters.slice(0, calc.min(letters.len(), 90)).join()
      #h(1fr) Page #counter(page).display("1 of 1", both: true)
    ]
  },
)
#show heading.where(level: 1): set text(size: 15pt, fill: blue)
#show heading.where(level: 1): set block(above: 1.7em, below: 0.75em)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading.where(level: 2): set block(above: 1.4em)
#show heading.where(level: 3): set text(size: 10.5pt, style: "italic")
#show link: set text(fill: blue)
// A very long word may break anywhere, rather than run off the page.
#show regex("[^\\s/-]{25,}"): word => word.text.clusters().map(box).join()

#if not doc.public {
  pdf.attach("results.json", bytes(sys.inputs.results), relationship: "data",
    mime-type: "application/json", description: "Every figure of this audit")
}

#let lead(b) = if b.lead != "" [#strong(b.lead) ]
#let caption(words) = block(sticky: true, above: 1.3em, below: 0.6em, sans(8.3pt, weight: "bold", words))
#let pairs(rows, inset: 4pt) = table(
  columns: (25%, 75%),
  stroke: (_, y) => (bottom: hairline),
  inset: (x, _) => (left: 0pt, right: if x == 0 { 8pt } else { 0pt }, y: inset),
  ..rows.map(((name, value)) => (text(fill: grey, name), table.cell(breakable: value.len() > 900, value))).flatten(),
)

#let runs(all) = all.map(((words, styles, address)) => {
  let looks = (strong: strong, em: emph, s: strike, br: _ => linebreak())
  let body = styles.filter(s => s in looks).fold(if "code" in styles { raw(words) } else { words }, (body, s) => looks.at(s)(body))
  if address == "" { body } else { underline(link(address, body)) }
}).join()

#let data-table(b) = {
  let long = b.rows.len() > 16 or b.rows.flatten().map(str.len).sum(default: 0) > 900
  let (n, alert) = (b.columns.len(), rgb("#fbe9e7"))
  let bands = b.at("bands", default: ()).map(((i, name)) => (str(i), name)).to-dict()
  block(breakable: long or "bands" in b, above: 1.3em, below: 1.2em, {
    if b.caption != "" { caption(b.caption) }
    set text(font: "DejaVu Sans", size: if n > 10 { 6.2pt } else if n > 8 { 6.8pt } else { 7.3pt })
    set par(leading: 0.5em)
    show regex("\\([-−\\d.,%]+ to [-−\\d.,%]+\\)"): box // an interval stays on one line
    let cell(i, j, words) = {
      let (marked, under) = ("marked", "under").map(colour => colour in b and j in b.at(colour).at(i))
      let body = if "runs" in b { runs(b.runs.at(i).at(j)) } else { words }
      if j == 0 and "links" in b and b.links.at(i) != "" { body = link(label(b.links.at(i)), body) }
      if i in b.flagged { body = strong(body) }
      if marked { body = text(fill: rgb("#8c1d18"), body) }
      table.cell(breakable: words.len() > 900, fill: if marked { alert } else if under { yellow }, body)
    }
    let band(i) = if str(i) in bands {
      (table.header(level: 2, table.cell(colspan: n, align: left, fill: wash, text(weight: "bold", fill: blue, bands.at(str(i))))),)
    } else { () }
    table(
      columns: b.widths.map(width => width * 1fr),
      align: (x, y) => (if b.align.at(x) == "r" { right } else { left }) + (if y == 0 { bottom } else { top }),
      inset: (x, _) => (left: if x > 0 and b.align.at(x) == "l" { 7pt } else { 3pt }, right: 3pt, y: if "bands" in b { 2.8pt } else { 3.6pt }),
      stroke: (_, y) => (bottom: if y == 0 { 0.8pt + blue } else { hairline }),
      table.header(..b.columns.map(name => text(weight: "bold", fill: blue, name))),
      ..b.rows.enumerate().map(((i, row)) => band(i) + row.enumerate().map(((j, words)) => cell(i, j, words))).flatten(),
    )
    if b.note != "" { block(above: 0.8em, text(size: 7pt, fill: grey, b.note)) }
  })
}

// A point and its interval. Positions are shares of the track's length.
#let track(mark, rule, height, dash: "solid") = pdf.artifact(block(width: 100%, height: height, spacing: 0pt, {
  let under = mark.at("under", default: false)
  let colour = if mark.alert { red } else if under { rgb("#b58900") } else { blue }
  let across(from, to, stroke) = place(line(start: (from * 100%, 50%), end: (to * 100%, 50%), stroke: stroke))
  across(0, 1, 0.3pt + rgb("#b9bfc9"))
  if rule != none { place(line(start: (rule * 100%, 0%), end: (rule * 100%, 100%), stroke: (thickness: 0.6pt, dash: dash))) }
  if mark.low != none { across(mark.low, mark.high, 1.2pt + colour) }
  let point = if mark.alert or under { rotate(45deg, square(size: 4pt, fill: colour)) } else { circle(radius: 2pt, fill: colour) }
  place(dx: mark.at * 100% - 2pt, dy: 50% - 2pt, point)
}))

#let intervals(b) = block(breakable: b.rows.len() > 30, above: 1.3em, below: 1.2em, {
  caption(b.caption)
  set text(font: "DejaVu Sans", size: 7.3pt)
  set par(leading: 0.4em)
  grid(
    columns: (38%, 1fr, 7%), column-gutter: 8pt, align: right + horizon,
    ..b.rows.map(((name, mark)) => if mark == none {
      grid.cell(colspan: 3, align: left, inset: (top: 5pt, bottom: 3pt), text(weight: "bold", fill: blue, name))
    } else if mark.len() == 0 { (pad(y: 2.5pt, name), none, none) } else {
      (pad(y: 2.5pt, name), align(left, track(mark, b.line, 11pt, dash: "dashed")), mark.text)
    }).flatten(),
    none,
    block(width: 100%, height: 12pt, stroke: (top: 0.5pt + grey), for (at, name) in b.ticks {
      place(left + top, dx: at * 100% - 20pt, dy: 3pt, box(width: 40pt, align(center, name)))
    }),
    none,
    grid.cell(colspan: 3, inset: (top: 2pt), text(fill: grey, b.axis)),
  )
})

#let ratio-grid(b) = block(above: 1.1em, below: 1em, {
  caption(b.caption)
  set text(font: "DejaVu Sans", size: 7.3pt)
  set par(leading: 0.4em, spacing: 0pt)
  let fills = (established: rgb("#f3c1ba"), flag: yellow, plain: wash, empty: none)
  let across = b.panels.first().columns.len()
  for panels in b.panels.chunks(calc.max(calc.div-euclid(6, across), 1)) {
    let wide = across * panels.len() <= 2
    let cell(own) = table.cell(fill: fills.at(own.state), {
      let words = [#text(size: 8pt, weight: "bold", own.text) #text(size: 6.3pt, own.word)]
      let drawn = if own.mark != none { pad(x: 2pt, track(own.mark, b.line, 6.5pt)) }
      if wide { grid(columns: (62pt, 1fr), words, drawn) } else { stack(spacing: 2.5pt, words, drawn) }
    })
    let gaps(parts) = parts.intersperse((none,)).flatten()
    block(breakable: false, below: 6pt, table(
      columns: (if wide { 34% } else { 26% },) + gaps(panels.map(_ => (1fr,) * across)).map(own => if own == none { 7pt } else { own }),
      stroke: 1.2pt + white, inset: (x: 3.5pt, y: 3.2pt), align: left + horizon,
      table.header(
        none, ..gaps(panels.map(own => (table.cell(colspan: across, text(weight: "bold", fill: blue, own.title)),))),
        ..if across > 1 { (none,) + gaps(panels.map(own => own.columns.map(strong))) } else { () },
      ),
      ..b.rows.enumerate().map(((i, name)) => (name,) + gaps(panels.map(own => own.cells.at(i).map(cell)))).flatten(),
    ))
  }
  text(size: 6.8pt, fill: grey)[#b.note #b.key]
})

#let picture(b, ..size) = image(b.data, format: ("image/png": "png", "image/jpeg": "jpg").at(b.mime, default: "svg"), alt: b.alt, fit: "contain", ..size)
// At its own size, or as much smaller as it must be to fit.
#let fitted(b, most) = layout(room => {
  let width = calc.min(b.width * 0.7pt, room.width)
  let tall = measure(picture(b, width: width)).height
  picture(b, width: if tall > most { width * (most / tall) } else { width })
})

#let draw = (
  cover: b => {
    if b.at("logo", default: none) != none { fitted(b.logo, if doc.public { 0.45in } else { 0.8in }) }
    line(length: 100%, stroke: 4pt + blue)
    v(0.12in)
    sans(10pt, fill: grey, b.subtitle)
    if b.draft { h(1em); box(fill: black, outset: 3pt, sans(9pt, fill: white, weight: "bold", "DRAFT")) }
    show title: set text(size: if doc.public or b.title.len() > 90 { 18pt } else { 23pt }, fill: blue)
    title(b.title)
    v(if doc.public { 0.05in } else { 0.1in })
    pairs(b.pairs, inset: if doc.public { 4pt } else { 5pt })
    if json(bytes(sys.inputs.coded)) {
      par(text(size: 9pt, "Characters with no installed font appear as [U+code]. The HTML version has them in full."))
    }
  },
  heading: b => {
    if b.at("new_page", default: false) { pagebreak(weak: true) }
    heading(level: b.level - 1, b.text)
  },
  contents: _ => block(breakable: false, above: 2em, {
    show outline.entry: set text(size: 9.5pt)
    show outline.entry: set block(above: 0.55em)
    outline(depth: 1)
  }),
  headline: b => block(spacing: 0.85em, par(leading: 0.5em, text(size: 11.5pt)[#lead(b)#b.text])),
  paragraph: b => par[#lead(b)#b.text],
  prose: b => {
    set text(dir: if b.leftward { rtl } else { ltr })
    par(runs(b.runs))
  },
  code: b => block(width: 100%, fill: wash, inset: 6pt, {
    let longest = calc.max(..b.text.split("\n").map(line => line.clusters().len()))
    set text(size: if longest > 90 { 7.5pt } else { 9.5pt })
    raw(b.text, block: true)
  }),
  rule: _ => line(length: 100%, stroke: hairline),
  image: b => block(fitted(b, 8in)),
  signature: b => block(breakable: false, above: 0.6in, grid(
    columns: (1fr, 1fr), gutter: 24pt,
    ..(b, b.at("beside", default: none)).filter(own => own != none).map(own => block(
      width: 100%, stroke: (top: 0.6pt), inset: (top: 4pt),
      sans(7.3pt, fill: grey, own.line) + own.lines.map(line => linebreak() + line).join(),
    )),
  )),
  search: _ => none,
  intervals: intervals,
  grid: ratio-grid,
  note: b => block(
    width: 100%, inset: (x: 9pt, y: 6.5pt), above: 0.9em, below: 0.9em, breakable: b.text.len() > 900,
    fill: if not b.warning { wash },
    stroke: if b.warning { (left: 2.5pt, rest: 0.5pt) } else { (left: 2.5pt + blue) },
    text(size: 9.8pt)[#lead(b)#b.text],
  ),
  bullets: b => {
    if b.lead != "" { block(sticky: true, above: 1.2em, below: 0.7em, text(fill: blue, size: 11pt, strong(b.lead))) }
    // Under a lead, the words before an early colon name the item.
    list(..b.items.map(item => {
      let colon = item.position(": ")
      if b.lead == "" or colon == none or colon > 64 { item } else { strong(item.slice(0, colon + 1)) + item.slice(colon + 1) }
    }))
  },
  facts: b => block(
    breakable: b.pairs.flatten().map(str.len).sum(default: 0) > 700, text(size: 10pt, pairs(b.pairs))),
  cards: b => block(above: 1.1em, below: 1.2em, grid(
    columns: b.cards.map(_ => 1fr), column-gutter: 7pt, inset: 8pt, fill: wash, stroke: (top: 2pt + blue),
    ..b.cards.map(((figure, name, detail)) => stack(
      spacing: 6pt,
      sans(if figure.len() > 9 { 12pt } else { 17pt }, weight: "bold", fill: blue, figure),
      sans(8.3pt, weight: "bold", name),
      sans(7pt, fill: grey, detail),
    )),
  )),
  table: data-table,
  chart: b => block(breakable: false, above: 1.3em, {
    caption(b.caption)
    image(bytes(b.svg), format: "svg", alt: b.alt, width: 100%)
  }),
  quotation: b => {
    caption(b.caption)
    set text(size: 9.3pt)
    block(breakable: repr(b.versions).len() > 2500, grid(
      columns: b.versions.map(_ => 1fr), column-gutter: 7pt, inset: 7pt, fill: wash,
      ..b.versions.map(((name, runs, answer)) => {
        par(strong(name))
        par(runs.map(((words, marked)) => if marked { highlight(fill: rgb("#cfe3f5"), underline(words)) } else { words }).join())
        par(emph(answer))
      }),
    ))
  },
)

#let all(blocks, top: false) = for (i, b) in blocks.enumerate() {
  if b.kind == "list" {
    let entries = b.entries.map(all)
    if b.numbers == () { list(..entries) } else { enum(..b.numbers.zip(entries).map(((n, entry)) => enum.item(n, entry))) }
  } else if b.kind == "quote" {
    block(fill: wash, inset: 7pt, width: 100%, all(b.blocks))
  } else if b.kind == "attributed" {
    let signed = blocks.at(i + 1, default: b).kind == "signature" // which must not stand alone
    block(sticky: signed, width: 100%, stroke: (left: 2pt + green), inset: (left: 10pt, y: 2pt), above: 1.1em, below: 1.1em, {
      block(sticky: true, below: 0.8em, sans(7.3pt, weight: "bold", fill: green.darken(20%), b.by))
      all(b.blocks)
    })
  } else if b.kind == "place" {
    [#heading(level: 2, b.name)#label(b.anchor)]
    all(b.blocks)
  } else if b.kind == "prose" and top {
    block(sticky: true, draw.at(b.kind)(b))
  } else {
    draw.at(b.kind)(b)
  }
}

#all(doc.blocks, top: true)
