package fix

import (
	"bytes"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

var _ udx.Masker = (*Parser)(nil)

// secrets returns the tags to mask. With an error, it returns those before the wrong one.
func (p *Parser) secrets() (secrets, error) {
	var tags secrets
	if !p.ShowPasswords {
		tags = secrets{554, 925, 1402, 1404}
	}
	for _, text := range p.MaskTags {
		tag, err := strconv.Atoi(text)
		if err != nil || tag <= 0 {
			return tags, udx.Usagef("--mask-tags cannot hold %q: give tag numbers, such as 96,553", text)
		}
		if tag == tagBeginString || tag == tagBodyLength || tag == tagCheckSum || tag == tagMsgType {
			return tags, udx.Usagef("--mask-tags cannot hold %d, which frames the message", tag)
		}
		tags = append(tags, tag)
	}
	return tags, nil
}

// Mask implements udx.Masker. UTF-16 that holds a secret comes back as UTF-8.
func (p *Parser) Mask(raw []byte) ([]byte, bool) {
	tags, _ := p.secrets() // Open reports a wrong setting
	text := raw
	if charset.IsWide(raw) {
		text = charset.Head(raw)
	}
	hidden := tags.mask(nil, text)
	if bytes.Equal(hidden, text) {
		return raw, false
	}
	return hidden, true
}
