package chat

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
)

// parseEndpoint reads a server's address. No error quotes it whole, as one that
// is refused may hold a key.
func parseEndpoint(endpoint string, allowHTTP bool) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(endpoint))
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, fault.New(fault.Usage, "the endpoint is not an http or https URL").
			Try("give one such as https://api.openai.com/v1 or http://localhost:8080/v1")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, fault.New(fault.Usage, "the endpoint may hold no user, password, query or fragment").
			Try("remove it; a key belongs in %s", KeyVariable)
	case address.Scheme == "http" && !isLoopback(address) && !allowHTTP:
		return nil, fault.New(fault.Usage, "plain HTTP would carry your code and key to %s unencrypted", address.Host).
			Try("use https, or pass --allow-http (allow_http = true in your own config) if you trust that network")
	}
	address.ForceQuery = false
	return address, nil
}

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	if err != nil {
		return strings.EqualFold(address.Hostname(), "localhost")
	}
	return ip.Unmap().IsLoopback()
}

// newClient returns a client that follows no redirect, and that keeps what is
// meant for this machine from any proxy.
func newClient(address *url.URL) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if isLoopback(address) {
		transport.Proxy = nil
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
