package network

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

func writeFile(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "application_default_credentials.json")
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func pemOf(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// A machine is a mock of both clouds' metadata servers, a token server and a bucket. An object's
// contents are the credentials that it was asked for with. One named private needs some.
type machine struct{ asked atomic.Int64 }

func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/computeMetadata/"):
		m.asked.Add(1)
		fmt.Fprint(w, `{"access_token": "of-the-machine", "expires_in": 3600, "token_type": "Bearer"}`)
	case strings.HasPrefix(path, "/latest/"):
		m.asked.Add(1)
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "3600")
		if strings.HasSuffix(path, "/role") {
			fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": "of-the-machine", "SecretAccessKey": "s", "Expiration": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
		} else {
			fmt.Fprint(w, "role")
		}
	case path == "/token" && r.FormValue("refresh_token") == "SECRET":
		http.Error(w, "SECRET has expired", http.StatusBadRequest)
	case path == "/token":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "of-the-file", "expires_in": 3600}`)
	case strings.HasSuffix(path, "/private") && r.Header.Get("Authorization") == "":
		w.WriteHeader(http.StatusForbidden)
	default:
		fmt.Fprint(w, "by ", r.Header.Get("Authorization"), ".")
	}
}

func TestWhereCredentialsComeFrom(t *testing.T) {
	var m machine
	server := buckettest.Serve(t, &m)
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	account, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "a@a.test", "token_uri": server + "/token", "private_key": pemOf("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)),
	})
	require.NoError(t, err)
	user := func(token string) string {
		return writeFile(t, fmt.Sprintf(`{"type": "authorized_user", "refresh_token": %q, "token_uri": %q}`, token, server+"/token"))
	}
	profile := writeFile(t, "[profile p]\nregion = eu-west-3\naws_access_key_id = of-the-file\naws_secret_access_key = s\n[profile run]\ncredential_process = echo SECRET")
	type env = map[string]string
	for _, c := range []struct {
		address string
		env     env
		want    string
		asks    bool
	}{
		{"s3://data/public", nil, "by .", false},
		{"gs://data/public", nil, "by .", false},
		{"s3://data/private", nil, "Credential=of-the-machine/", true},
		{"gs://data/private", nil, "Bearer of-the-machine", true},
		{"s3://data/private", env{"AWS_EC2_METADATA_DISABLED": "true"}, "403 Forbidden: no AWS credentials", false},
		{"gs://data/private", env{"NO_GCE_CHECK": "true"}, "403 Forbidden: no Google credentials", false},
		{"s3://data/public", env{"AWS_ACCESS_KEY_ID": "k", "AWS_SECRET_ACCESS_KEY": "s"}, "Credential=k/", false},
		{"s3://data/private", env{"AWS_ACCESS_KEY_ID": "k", "AWS_SECRET_ACCESS_KEY": "s", "AWS_NO_SIGN_REQUEST": "YES"}, "403", false},
		{"s3://data/private", env{"AWS_CONFIG_FILE": profile, "AWS_PROFILE": "p"}, `Credential=of-the-file/\d+/eu-west-3/`, false},
		{"s3://data/private", env{"AWS_CONFIG_FILE": profile, "AWS_PROFILE": "run"}, "credential_process failed", false},
		{"s3://data/public", env{"AWS_ENDPOINT_URL": server + "/latest", "AWS_ENDPOINT_URL_S3": server}, "by .", false},
		{"gs://data/private", env{"GOOGLE_APPLICATION_CREDENTIALS": writeFile(t, string(account))}, "Bearer of-the-file", false},
		{"gs://data/private", env{"CLOUDSDK_CONFIG": filepath.Dir(user("good"))}, "Bearer of-the-file", false},
		{"gs://data/private", env{"GOOGLE_APPLICATION_CREDENTIALS": user("SECRET")}, "no token from Google: its server answered 400", false},
		{"gs://data/private", env{"GOOGLE_APPLICATION_CREDENTIALS": `{"private_key": "SECRET"}`}, "must name a file", false},
		{"gs://data/private", env{"CLOUDSDK_AUTH_ACCESS_TOKEN": "t"}, "Bearer t", false},
		{"gs://data/private", env{"CLOUDSDK_AUTH_ACCESS_TOKEN": "t", "GS_NO_SIGN_REQUEST": "1"}, "403", false},
		{"gs://data/private", env{"CLOUDSDK_AUTH_ACCESS_TOKEN": "t", "STORAGE_EMULATOR_HOST": strings.TrimPrefix(server, "http://")}, "403", false},
	} {
		if runtime.GOOS == "windows" && c.env["AWS_PROFILE"] == "run" {
			continue
		}
		buckettest.Isolate(t, server) // so the only metadata server is the mock
		for _, name := range strings.Fields("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_EC2_METADATA_DISABLED STORAGE_EMULATOR_HOST NO_GCE_CHECK") {
			t.Setenv(name, "")
		}
		for name, value := range c.env {
			t.Setenv(name, value)
		}
		m.asked.Store(0)
		f, err := New()
		require.NoError(t, err)
		var got []byte
		if _, err = f.Admit(c.address); err == nil {
			got, err = readAll(t.Context(), f, c.address)
		}
		outcome := fmt.Sprint(string(got), err)
		assert.Regexp(t, c.want, outcome, c.env)
		assert.NotContains(t, outcome, "SECRET")
		assert.Equal(t, c.asks, m.asked.Load() > 0, "%s with %v", c.address, c.env)
	}
}

func TestAWrongRegionIsCorrected(t *testing.T) {
	for _, refuse := range []func(http.ResponseWriter){
		func(w http.ResponseWriter) {
			w.Header().Set("X-Amz-Bucket-Region", "ap-south-1")
			w.WriteHeader(http.StatusMovedPermanently)
		},
		func(w http.ResponseWriter) {
			http.Error(w, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>ap-south-1</Region></Error>", http.StatusBadRequest)
		},
	} {
		buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.Header.Get("Authorization"), "/ap-south-1/") {
				refuse(w)
			} else if r.URL.Path != "/data/a" {
				http.NotFound(w, r)
			}
		}))
		_, err := fetch(t, "s3://data/a")
		require.NoError(t, err)
		_, err = fetch(t, "s3://data/b")
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
}

// These requests are made, but never sent.
func TestTheCloudsOwnAddresses(t *testing.T) {
	buckettest.Isolate(t, "http://127.0.0.1")
	for _, name := range []string{"AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST", "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"} {
		t.Setenv(name, "")
	}
	for _, c := range [][3]string{
		{"s3://data", "", "https://data.s3.us-east-1.amazonaws.com/a/b%20c"},
		{"s3://my.data", "eu-west-1", "https://s3.eu-west-1.amazonaws.com/my.data/a/b%20c"},
		{"s3://data", "cn-north-1", "https://data.s3.cn-north-1.amazonaws.com.cn/a/b%20c"},
		{"gs://data", "", "https://storage.googleapis.com/storage/v1/b/data/o/a%2Fb%20c?alt=media"},
	} {
		t.Setenv("AWS_REGION", c[1])
		f, name := connect(t, c[0])
		req, err := f.(*fileSystem).sites[name].service.request(t.Context(), "a/b c")
		require.NoError(t, err)
		assert.Equal(t, c[2], req.URL.String())
	}
}
