# Draws coloured terminal output as an SVG that follows the reader's light or dark theme.
# Run it under LC_ALL=C, so that every awk counts bytes alike. `columns` sets the width.

BEGIN {
    cell = 8.4; row = 19; margin = 18
    split("red green yellow blue magenta cyan", hues, " ")
}

function characters(text) {
    gsub(/[\200-\277]/, "", text)
    return length(text)
}

function apply(codes,    parts, count, i) {
    count = split(codes, parts, ";")
    for (i = 1; i <= count; i++) {
        if (parts[i] == 0) { hue = ""; weight = ""; reversed = 0 }
        else if (parts[i] == 1) weight = " bold"
        else if (parts[i] == 2) weight = " faint"
        else if (parts[i] == 7) reversed = 1
        else if (parts[i] >= 31 && parts[i] <= 36) hue = hues[parts[i] - 30]
    }
}

# Each run is placed and stretched on the grid, so that the reader's font cannot shift it.
function draw(text,    x, y, width) {
    x = margin + column * cell; y = margin + NR * row - 5; width = characters(text) * cell
    column += characters(text)
    if (reversed)
        body = body sprintf("<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>\n", hue, x, y - 14, width, row)
    if (text ~ /^ *$/) return
    gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text); gsub(/ /, "\302\240", text)
    body = body sprintf("<text class=\"%s\" x=\"%.1f\" y=\"%d\" textLength=\"%.1f\">", (reversed ? "page" : hue weight), x, y, width)
    body = body text "</text>\n"
}

{
    column = 0
    while (match($0, /\033\[[0-9;]*m/)) {
        draw(substr($0, 1, RSTART - 1))
        apply(substr($0, RSTART + 2, RLENGTH - 3))
        $0 = substr($0, RSTART + RLENGTH)
    }
    draw($0)
}

END {
    width = columns * cell + 2 * margin; height = NR * row + 2 * margin
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n", width, height, width, height
    print "<style>"
    print "text { font: 14px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace }"
    print ".bold { font-weight: bold } .faint { opacity: .62 }"
    print "svg { fill: #1c2330 } .page { fill: #f7f8fa } .red { fill: #c0252e } .green { fill: #177238 }"
    print ".yellow { fill: #946200 } .blue { fill: #1459c2 } .magenta { fill: #8a3bb9 } .cyan { fill: #0f7480 }"
    print "@media (prefers-color-scheme: dark) {"
    print "svg { fill: #e2e8f0 } .page { fill: #151a21 } .red { fill: #ff8a85 } .green { fill: #5fd281 }"
    print ".yellow { fill: #e7b54a } .blue { fill: #79b2ff } .magenta { fill: #d2a2ff } .cyan { fill: #5ccfdc }"
    print "}\n</style>"
    print "<rect class=\"page\" width=\"100%\" height=\"100%\" rx=\"8\"/>"
    print body "</svg>"
}
