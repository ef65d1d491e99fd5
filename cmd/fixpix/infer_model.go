package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/infer/oip"
	"github.com/fixpix/fixpix/infer/remote"
	"github.com/fixpix/fixpix/infer/tfserving"
	"github.com/fixpix/fixpix/internal/job/option"
	"github.com/fixpix/fixpix/internal/storage"
)

// serverFlags say which model to call, and how.
type serverFlags struct {
	tfserving.Options
	url, protocol, name, file string
	headers                   []string
	ca, cert, key             string
}

func (f *serverFlags) register(flags *pflag.FlagSet) {
	f.Attempts = remote.DefaultAttempts
	flags.StringVar(&f.url, "server", "", "the server's `URL`: grpc://, grpcs://, http:// or https://")
	flags.Var(option.Func(f.setModel), "model", "the model's `NAME` on the server, or its .tflite file; give it twice for both")
	flags.StringVar(&f.Version, "model-version", "", "the model's `VERSION` (default the server's choice)")
	flags.Var(option.OneOf(&f.protocol, "oip", "tfserving"), "protocol", "`oip|tfserving`: the Open Inference Protocol (KServe v2), or TensorFlow Serving's")
	flags.StringVar(&f.Signature, "signature", "", "the `NAME` of TensorFlow Serving's signature (default serving_default)")
	flags.DurationVar(&f.Timeout, "timeout", remote.DefaultTimeout, "the most `TIME` for a batch")
	flags.Var(option.Count(&f.Attempts), "attempts", "try a busy or unreachable server `N` times")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each call; @FILE has one on each line")
	flags.Var(option.Path(&f.ca), "ca", "trust only the certificates in the PEM `FILE`")
	flags.Var(option.Path(&f.cert), "cert", "present the client certificate in the PEM `FILE`")
	flags.Var(option.Path(&f.key), "key", "the PEM `FILE` of that certificate's key")
}

func (f *serverFlags) setModel(text string) error {
	if strings.EqualFold(filepath.Ext(text), ".tflite") || storage.IsAddress(text) {
		return option.Path(&f.file).Set(text)
	}
	f.name = text
	return nil
}

// settle checks the flags, and reads the files that they name.
func (f *serverFlags) settle() error {
	if f.name == "" && f.file != "" {
		f.name = strings.TrimSuffix(filepath.Base(f.file), filepath.Ext(f.file))
	}
	switch {
	case f.url == "" || f.name == "":
		return errors.New("infer needs --server URL and --model NAME")
	case f.Signature != "" && f.protocol != "tfserving":
		return errors.New("--signature needs --protocol tfserving")
	case f.Timeout <= 0:
		return errors.New("--timeout must be positive")
	}
	if err := f.readHeaders(); err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	return f.readCertificates()
}

// readHeaders quotes no header in its errors, since one may be a secret.
func (f *serverFlags) readHeaders() error {
	f.Header = http.Header{}
	for _, text := range f.headers {
		if path, ok := strings.CutPrefix(text, "@"); ok {
			if storage.IsAddress(path) {
				return errors.New("@FILE must be a path on this machine, not an address")
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			text = strings.TrimPrefix(string(data), "\ufeff")
		}
		for line := range strings.Lines(text) {
			if name, value, ok := strings.Cut(line, ":"); ok {
				f.Header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
			} else if strings.TrimSpace(line) != "" {
				return errors.New("each must be NAME: VALUE")
			}
		}
	}
	return nil
}

func (f *serverFlags) readCertificates() error {
	if f.ca+f.cert+f.key == "" {
		return nil
	}
	f.TLS = new(tls.Config)
	if f.ca != "" {
		pem, err := os.ReadFile(f.ca)
		if err != nil {
			return fmt.Errorf("--ca: %w", err)
		}
		if f.TLS.RootCAs = x509.NewCertPool(); !f.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("--ca: %s holds no PEM certificate", f.ca)
		}
	}
	if f.cert+f.key != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("--cert and --key: %w", err)
		}
		f.TLS.Certificates = []tls.Certificate{pair}
	}
	return nil
}

type client interface {
	infer.Model
	infer.Describer
	io.Closer
}

func (f *serverFlags) dial(ctx context.Context) (client, error) {
	if f.protocol == "tfserving" {
		return tfserving.Dial(ctx, f.url, f.name, f.Options)
	}
	return oip.Dial(ctx, f.url, f.name, f.Options.Options)
}
