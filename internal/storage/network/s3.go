package network

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go/logging"
)

// s3 is a bucket of Amazon S3, or of a server that speaks its protocol.
type s3 struct {
	name        string
	endpoint    *url.URL // nil for Amazon's own
	region      atomic.Pointer[string]
	credentials aws.CredentialsProvider
	signer      *v4.Signer
	signs       atomic.Bool
	mayAskRole  bool // the machine's role is still to be asked for
}

func openS3(name string, timeout time.Duration) (*site, error) {
	// Loading reads the environment and files, and calls nobody.
	client := awshttp.NewBuildableClient().WithTimeout(timeout / 6)
	cfg, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(client), config.WithLogger(logging.Nop{}),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }))
	if err != nil {
		return nil, err
	}
	region := cmp.Or(cfg.Region, "us-east-1")
	if !regionPattern.MatchString(region) {
		return nil, fmt.Errorf("%q is not a region", region)
	}
	b := &s3{name: name, credentials: cfg.Credentials, signer: v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })}
	b.region.Store(&region)
	if text := s3Endpoint(cfg); text != "" {
		endpoint, err := parseEndpoint(text, "https")
		if err != nil {
			return nil, err
		}
		b.endpoint = &endpoint
	}
	if !isOn("AWS_NO_SIGN_REQUEST") {
		b.mayAskRole = aws.IsCredentialsProvider(cfg.Credentials, (*ec2rolecreds.Provider)(nil)) // the end of the chain
		b.signs.Store(!b.mayAskRole)
	}
	s := newSite(bucket{b}, timeout)
	if trust := cfg.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig; trust != nil && trust.RootCAs != nil { // $AWS_CA_BUNDLE
		own := transport.Clone()
		trust.NextProtos = nil
		own.TLSClientConfig, s.transport = trust, own
	}
	return s, nil
}

// s3Endpoint returns the endpoint that the environment, or else the profile, gives for S3 or for all services.
func s3Endpoint(cfg aws.Config) string {
	ctx := context.Background()
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, cfg.ConfigSources); ignore {
		return ""
	}
	for _, source := range cfg.ConfigSources {
		var own, general string
		switch source := source.(type) {
		case config.EnvConfig:
			own, _, _ = source.GetServiceBaseEndpoint(ctx, "S3")
			general = source.BaseEndpoint
		case config.SharedConfig:
			own, _, _ = source.GetServiceBaseEndpoint(ctx, "S3")
			general = source.BaseEndpoint
		}
		if endpoint := cmp.Or(own, general); endpoint != "" {
			return endpoint
		}
	}
	return ""
}

// hostLabel matches the names that Amazon's certificate covers as a part of the host's.
var hostLabel = regexp.MustCompile(`^[a-z0-9-]+$`)

// root returns the address of the bucket.
func (b *s3) root(region string) url.URL {
	u := url.URL{Scheme: "https", Host: "s3." + region + ".amazonaws.com"}
	if strings.HasPrefix(region, "cn-") {
		u.Host += ".cn"
	}
	if b.endpoint != nil {
		u = *b.endpoint
	} else if hostLabel.MatchString(b.name) {
		u.Host = b.name + "." + u.Host
		return u
	}
	u.Path += "/" + b.name
	return u
}

var emptyPayload = fmt.Sprintf("%x", sha256.Sum256(nil))

func (b *s3) get(ctx context.Context, escapedPath string, query url.Values) (*http.Request, error) {
	region := *b.region.Load()
	req := newRequest(below(b.root(region), escapedPath, query))
	if !b.signs.Load() {
		return req, nil
	}
	credentials, err := b.credentials.Retrieve(ctx)
	if errors.As(err, new(*processcreds.ProviderError)) { // which quotes what the process printed
		err = errors.New("the profile's credential_process failed, or printed something else")
	}
	if err != nil {
		return nil, fmt.Errorf("no AWS credentials: %w", err)
	}
	// A proxy may change this header, so it is not signed.
	encoding := req.Header["Accept-Encoding"]
	delete(req.Header, "Accept-Encoding")
	req.Header.Set("X-Amz-Content-Sha256", emptyPayload)
	err = b.signer.SignHTTP(ctx, credentials, req, emptyPayload, "s3", region, time.Now())
	req.Header["Accept-Encoding"] = encoding
	return req, err
}

func (b *s3) request(ctx context.Context, key string) (*http.Request, error) {
	return b.get(ctx, "/"+strings.ReplaceAll(escape(key), "%2F", "/"), nil)
}

func (b *s3) learn(ctx context.Context, r *refusal) bool {
	if r.region != "" && r.region != *b.region.Load() {
		b.region.Store(&r.region)
		return true
	}
	if !r.denied() || b.signs.Load() {
		return false
	}
	if b.mayAskRole {
		quick, cancel := context.WithTimeout(ctx, metadataTimeout)
		defer cancel()
		_, err := b.credentials.Retrieve(quick)
		b.mayAskRole = ctx.Err() != nil
		b.signs.Store(err == nil)
	}
	r.advice = "no AWS credentials were found or sent"
	return b.signs.Load()
}

func (b *s3) listRequest(ctx context.Context, prefix, token string, limit int) (*http.Request, error) {
	query := url.Values{"list-type": {"2"}, "delimiter": {"/"}, "encoding-type": {"url"}, "prefix": {prefix}, "max-keys": {strconv.Itoa(limit)}}
	if token != "" {
		query.Set("continuation-token", token)
	}
	return b.get(ctx, "", query)
}

func (*s3) parsePage(text []byte) (p page, err error) {
	var result struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		Keys                  []string `xml:"Contents>Key"`
		Prefixes              []string `xml:"CommonPrefixes>Prefix"`
		EncodingType          string
		IsTruncated           bool
		NextContinuationToken string
	}
	if err := xml.Unmarshal(text, &result); err != nil {
		return p, err
	}
	if result.IsTruncated {
		if p.next = result.NextContinuationToken; p.next == "" {
			return p, errors.New("a page lacks its token")
		}
	}
	for _, name := range append(result.Keys, result.Prefixes...) {
		if result.EncodingType == "url" {
			if name, err = url.QueryUnescape(name); err != nil {
				return p, err
			}
		}
		p.names = append(p.names, name)
	}
	return p, nil
}
