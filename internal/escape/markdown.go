package escape

import "strings"

var markdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "|", `\|`, "#", `\#`, "&", `\&`, "~", `\~`, "$", `\$`, "!", `\!`,
	// A forge would make a mention or a link of these, backslash or not.
	"@", "@<!---->", "://", ":<!---->//", "www.", "www<!---->.",
)

// Markdown returns a text as one line that renders as itself, in a table's cell too.
func Markdown(text string) string { return markdown.Replace(string(Line(nil, []byte(text)))) }
