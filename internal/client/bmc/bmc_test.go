package bmc

import (
	"context"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	ipmibmc "github.com/bougou/go-ipmi/pkg/bmc"
	"github.com/bougou/go-ipmi/pkg/hal/mock"
	"github.com/bougou/go-ipmi/pkg/server"
	"github.com/bougou/go-ipmi/pkg/transport/udp"

	"github.com/windlass-operator/windlass/test/testkit"
)

const password = "pa:ss word"

// checkPowersOff takes a BMC whose machine is on.
func checkPowersOff(t *testing.T, address string, login Login) {
	t.Helper()
	client, err := New(address, login)
	testkit.Must(t, err)
	before, err := client.IsOff(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, client.PowerOff(t.Context()))
	after, err := client.IsOff(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, "off before and after", []bool{before, after}, []bool{false, true})
}

// checkFails also checks that a failure never counts as off.
func checkFails(t *testing.T, address string, login Login, cause string) {
	t.Helper()
	client, err := New(address, login)
	var off bool
	if err == nil {
		off, err = client.IsOff(t.Context())
	}
	testkit.Contains(t, err, cause)
	testkit.Equal(t, "off", off, false)
}

func TestIPMI(t *testing.T) {
	t.Parallel()
	machine := mock.New()
	testkit.Must(t, machine.Chassis().SetPower(t.Context(), true))
	controller := ipmibmc.New(ipmibmc.DeviceInfo{IPMIVersion: 0x20}, [16]byte{}, machine)
	user, err := controller.Users.Add(2, "admin")
	testkit.Must(t, err)
	user.SetPassword([]byte(password))
	user.Enabled, user.ChannelAccess[1] = true, ipmibmc.UserChannelAccess{MaxPrivilege: ipmibmc.PrivilegeLevelOperator, Enabled: true}
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = server.NewServer(controller, udp.Wrap(socket)).Serve(ctx) }()

	address := "ipmi://" + socket.LocalAddr().String()
	checkPowersOff(t, address, Login{User: "admin", Password: password})
	checkFails(t, address, Login{User: "admin", Password: "wrong"}, "refuses the login")
	stop()
	testkit.Must(t, socket.Close())
	checkFails(t, address, Login{User: "admin", Password: password}, "does not answer")
}

func TestRedfish(t *testing.T) {
	state, systems := "On", `{"@odata.id": "/redfish/v1/Systems/1"}`
	fake := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, given, _ := r.BasicAuth()
		switch request := r.Method + " " + r.URL.Path; {
		case given != password:
			w.WriteHeader(http.StatusUnauthorized)
		case request == "GET /redfish/v1/Systems":
			_, _ = io.WriteString(w, `{"Members": [`+systems+`]}`)
		case request == "GET /redfish/v1/Systems/1":
			_, _ = io.WriteString(w, `{"PowerState": "`+state+`", "Actions": {"#ComputerSystem.Reset": {"target": "/reset"}}}`)
		case request == "POST /reset" && strings.Contains(string(body), `"ForceOff"`):
			state = "Off"
			w.WriteHeader(http.StatusNoContent)
		case request == "GET /elsewhere":
			http.Redirect(w, r, "http://127.0.0.1:1/", http.StatusFound)
		default:
			_, _ = io.WriteString(w, `{}`)
		}
	}))
	defer fake.Close()
	address := "redfish://" + fake.Listener.Addr().String()
	login := Login{"admin", password, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: fake.Certificate().Raw})}
	checkPowersOff(t, address, login)
	// The certificate lacks this name.
	state = "PoweringOff"
	checkPowersOff(t, strings.Replace(address, "127.0.0.1", "localhost", 1)+"/redfish/v1/Systems/1", login)

	other, _ := testkit.SelfSigned("localhost")()
	checkFails(t, address, Login{"admin", password, other}, "ca.crt does not vouch")
	checkFails(t, address, Login{"admin", password, nil}, "under the key ca.crt")
	checkFails(t, address, Login{"admin", "wrong", login.CA}, "401 Unauthorized")
	checkFails(t, address+"/redfish/v1", login, "reports no power state")
	checkFails(t, address+"/elsewhere", login, "302 Found")
	systems += "," + systems
	checkFails(t, address, login, "has 2 systems")
}
