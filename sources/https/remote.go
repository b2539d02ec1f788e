package https

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/streams"
)

// remote is a file on a server, and what the first reply said of it.
type remote struct {
	client *http.Client
	url    *url.URL

	answered       bool
	etag, modified string
	size           int64
	// pause is what the last reply's Retry-After asked for.
	pause time.Duration
}

// maxPause keeps a wait that the server asks for within the default --download-timeout.
const maxPause = 30 * time.Second

// version tells one day's file from another's. A date alone could be the same for
// the replies to different queries.
func (r *remote) version() string {
	switch {
	case r.etag != "":
		return fmt.Sprint(r.size, " ", r.etag)
	case r.modified != "":
		return fmt.Sprintf("%d %s %.8x", r.size, r.modified, sha256.Sum256([]byte(r.url.RawQuery)))
	}
	return ""
}

// get is a streams.Get.
func (r *remote) get(ctx context.Context, offset int64) (io.ReadCloser, int64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url.String(), nil)
	if err != nil {
		return nil, 0, streams.Final(withoutURL(err))
	}
	request.Header.Set("User-Agent", "rowchute")
	request.Header.Set("Accept-Encoding", "identity")
	if offset > 0 {
		// Only a strong ETag promises the same bytes.
		if !strings.HasPrefix(r.etag, `"`) {
			return nil, 0, streams.Final(errors.New("the server gives no ETag to resume by; run the load again"))
		}
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		request.Header.Set("If-Range", r.etag)
	}
	if err := backoff.Sleep(ctx, r.pause); err != nil {
		return nil, 0, err
	}
	reply, err := r.client.Do(request)
	r.pause = 0
	if err != nil {
		return nil, 0, withoutURL(err)
	}
	if err := r.accept(reply, offset); err != nil {
		reply.Body.Close()
		return nil, 0, err
	}
	return reply.Body, r.size, nil
}

// accept checks a reply, and leaves its body at offset.
func (r *remote) accept(reply *http.Response, offset int64) error {
	status, etag := reply.StatusCode, reply.Header.Get("ETag")
	empty := status == http.StatusNoContent && !r.answered
	if status != http.StatusOK && !empty && (status != http.StatusPartialContent || offset == 0) {
		err := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
		if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
			r.pause = min(retryAfter(reply.Header.Get("Retry-After")), maxPause)
			return err
		}
		return streams.Final(err)
	}
	if reply.ContentLength < 0 && reply.ProtoMajor < 2 && !slices.Contains(reply.TransferEncoding, "chunked") {
		return streams.Final(errors.New("the server does not mark the file's end, so a cut could pass for it; download it, check it, and load the copy"))
	}
	if !r.answered {
		r.answered, r.etag, r.modified, r.size = true, etag, reply.Header.Get("Last-Modified"), reply.ContentLength
		return nil
	}
	if etag != r.etag || reply.Header.Get("Last-Modified") != r.modified && etag == "" {
		return streams.ErrChanged
	}
	if status == http.StatusOK { // the server has no ranges
		if reply.ContentLength != r.size {
			return streams.ErrChanged
		}
		_, err := io.CopyN(io.Discard, reply.Body, offset)
		return err
	}
	var first, last, size int64
	if _, err := fmt.Sscanf(reply.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size); err != nil || first != offset {
		return streams.Final(errors.New("the server sent another range than the one asked for"))
	}
	if r.size >= 0 && size != r.size {
		return streams.ErrChanged
	}
	r.size = size
	return nil
}

// retryAfter reads a number of seconds or a date. Anything else is in the past.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	date, _ := http.ParseTime(header)
	return time.Until(date)
}

// withoutURL drops the URLs that net/http puts in its errors, queries and all.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if strings.Contains(err.Error(), "Location header") {
		return streams.Final(errors.New("it redirects to a URL that is not valid"))
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return streams.Final(fmt.Errorf("%w; SSL_CERT_FILE can name a private authority", err))
	}
	return err
}
