//go:build e2e

package e2e

import (
	"crypto/rand"
	"strings"
	"testing"
)

// grants binds a role to a user who is named after the namespace, and so has no other rights.
// It waits until the API server allows a verb of that role.
func (s space) grants(role, verb string) (as string) {
	s.t.Helper()
	s.kubectl("create", "rolebinding", strings.ToLower(rand.Text()), role, "--user="+s.name)
	s.mayOnDeployments(s.name, verb)
	return "--as=" + s.name
}

func (s space) mayOnDeployments(user, verb string) {
	s.t.Helper()
	eventually(s.t, patience, func() (bool, string) {
		r := execute(s.t, "", nil, "kubectl", "auth", "can-i", verb, "deployments", "-n", s.name, "--as", user)
		return r.code == 0, r.stdout + r.stderr
	})
}

func TestTheDocumentedRolesAreEnough(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("apply", "-f", "../docs/roles.yaml")
	as := s.grants("--role=rolltop-watch", "list")
	s.releases(s.deploys("Deployment", "web", 1), "bad")
	u := s.opens(as).sees("web stuck", "● live").seesNo("[Uu]nseen")
	u.presses("n").sees("You may not list namespaces").presses("kube-public"+enter).sees("› kube-public", "Unseen, as you may not list them")
	u.presses("n").presses(s.name+enter).sees("› "+s.name, "web stuck")
	u.presses(enter).sees("FATAL: bad is broken", "Someone who may change it").seesNo("metrics unseen|u undo")
	s.rolltop("status", "web", as).exits(1).says("NEXT Someone who may change it can undo to revision 1")
	u.presses("d").sees("Controlled by").presses("e").sees("BackOff").presses("l").sees("bad is broken").presses(escape)
	u.presses("u").sees("you lack the permission: you cannot patch").confirms("undo").sees("refused .you lack the permission")
	s.grants("--role=rolltop-act", "patch")
	s.rolltop("status", "web", as).exits(1).says("NEXT Undo to revision 1")
	u.presses("u").sees("API server accepts it").confirms("undo").sees(servesAgain).quits()
	rolltop(t, "status", "-A", as).exits(4).says("you may not list .* in all namespaces. Name a namespace")
}

func TestTheViewRoleSeesAllButTheCluster(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	as := s.grants("--clusterrole=view", "list")
	web := s.deploys("Deployment", "web", 1)
	s.kubectl("set", "resources", web, "--requests=cpu=500")
	s.opens(web, as).sees("STUCK", "requests cpu 500", "Nodes are unseen").quits()
}

func TestWhatIsForbiddenIsNamedAndNeverEmpty(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "role", "lister", "--verb=list", "--resource=deployments,replicasets,pods")
	as := s.grants("--role=lister", "list")
	web := s.deploys("Deployment", "web", 1)
	u := s.opens(as).sees("web complete", "Unseen, as you may not list them: statefulsets, daemonsets, replicationcontrollers", "you may not watch them: deployments, pods")
	s.releases(web, "bad")
	u.sees("web stuck").presses(enter).sees("Its log is unseen", "Its events are unseen", "● live")
	u.presses("e").sees("Events: unseen").presses("l").sees("Log: unseen").presses("y").sees("YAML: unseen").quits()
	s.rolltop("status", as).exits(1).says("some kinds are unseen")
}
