package bmc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	certutil "k8s.io/client-go/util/cert"
)

var errUntrusted = errors.New("has a certificate that ca.crt does not vouch for")

type redfish struct {
	address *url.URL
	login   Login
	http    *http.Client
}

type system struct {
	PowerState string
	Actions    struct {
		Reset struct{ Target string } `json:"#ComputerSystem.Reset"`
	}
}

func newRedfish(address *url.URL, login Login) (Client, error) {
	trusted, err := certutil.ParseCertsPEM(login.CA)
	if err != nil {
		return nil, errors.New("Redfish needs the BMC's certificate, or its CA, under the key ca.crt") //nolint:staticcheck // Redfish is a name.
	}
	//nolint:gosec // VerifyConnection checks the certificate.
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		return verify(state.PeerCertificates, trusted, address.Hostname())
	}}
	return redfish{address, login, &http.Client{
		Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true},
		// The password goes to no other address.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if next.URL.Scheme != "https" || next.URL.Host != address.Host || len(via) > 3 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}, nil
}

// verify also accepts exactly a trusted certificate, because the one that a BMC makes for itself seldom has the BMC's address.
func verify(chain, trusted []*x509.Certificate, host string) error {
	options := x509.VerifyOptions{DNSName: host, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	for _, ca := range trusted {
		options.Roots.AddCert(ca)
	}
	for _, ca := range chain[1:] {
		options.Intermediates.AddCert(ca)
	}
	if _, err := chain[0].Verify(options); err != nil && !slices.ContainsFunc(trusted, chain[0].Equal) {
		return errUntrusted
	}
	return nil
}

func (b redfish) IsOff(ctx context.Context) (bool, error) {
	found, err := b.readSystem(ctx)
	return err == nil && found.PowerState == "Off", err
}

func (b redfish) PowerOff(ctx context.Context) error {
	found, err := b.readSystem(ctx)
	if err != nil {
		return err
	}
	if found.Actions.Reset.Target == "" {
		return errors.New("offers no action to reset the system")
	}
	return b.do(ctx, http.MethodPost, found.Actions.Reset.Target, `{"ResetType": "ForceOff"}`, nil)
}

func (b redfish) readSystem(ctx context.Context) (found system, _ error) {
	path := b.address.Path
	if strings.Trim(path, "/") == "" {
		var systems struct {
			Members []struct {
				Path string `json:"@odata.id"`
			}
		}
		if err := b.do(ctx, http.MethodGet, "/redfish/v1/Systems", "", &systems); err != nil {
			return found, err
		}
		if len(systems.Members) != 1 {
			return found, fmt.Errorf("has %d systems; add the path of the node's system to the address", len(systems.Members))
		}
		path = systems.Members[0].Path
	}
	err := b.do(ctx, http.MethodGet, path, "", &found)
	if err == nil && found.PowerState == "" {
		err = fmt.Errorf("reports no power state at %s", path)
	}
	return found, err
}

func (b redfish) do(ctx context.Context, method, path, body string, into any) error {
	target := url.URL{Scheme: "https", Host: b.address.Host, Path: path}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(body))
	if err != nil {
		return err
	}
	request.SetBasicAuth(b.login.User, b.login.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := b.http.Do(request)
	if errors.Is(err, errUntrusted) {
		return errUntrusted
	} else if err != nil {
		return errNoAnswer
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("answers %s %s with %d %s", method, path, response.StatusCode, http.StatusText(response.StatusCode))
	case into != nil && json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(into) != nil:
		return fmt.Errorf("does not answer %s %s as Redfish does", method, path)
	}
	return nil
}
