package automation

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/policy"
)

// patchedPolicy has an ImagePolicy that gets its range only from its overlay's patch.
func patchedPolicy(tag, morePatches string) map[string]string {
	return map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml, images.yaml]\n",
		"base/web.yaml":           strings.TrimSuffix(deployment("web", tag, "team: web"), "\n") + ` # {"$imagepolicy": "flux-system:web"}` + "\n",
		"base/images.yaml": "apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImageRepository\nmetadata: {name: web, namespace: flux-system}\nspec: {image: REGISTRY/web}\n---\n" +
			"apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImagePolicy\nmetadata: {name: web, namespace: flux-system, annotations: {track: stable}}\nspec: {imageRepositoryRef: {name: web}}\n",
		"live/kustomization.yaml": "resources: [../base]\npatches:\n- target: {kind: ImagePolicy, annotationSelector: track=stable}\n" +
			"  patch: |\n    - {op: add, path: /spec/policy, value: {semver: {range: '~1.0'}}}\n" + morePatches,
	}
}

func TestPolicyIsTheRenderedOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, policy.ModeCommit, patchedPolicy("1.0.0", ""), "1.0.0", "1.0.5", "1.1.0")
	r.run()
	r.run()
	r.wantFile("base/web.yaml", patchedPolicy("1.0.5", "")["base/web.yaml"])
}

func TestLockInAnOverlayHoldsTheBase(t *testing.T) {
	t.Parallel()
	lock := "- target: {kind: Deployment}\n  patch: |\n    - {op: add, path: /metadata/annotations/fluxcd.io~1locked, value: 'true'}\n"
	r := newRig(t, policy.ModeCommit, patchedPolicy("1.0.0", lock), "1.0.0", "1.0.5")
	r.run()
	r.run()
	r.wantEvents()
	if status := r.status("web"); status.Hold != policy.HoldLocked || status.Latest != "1.0.5" {
		t.Errorf("the container has %q ahead, and says %q", status.Latest, status.Why)
	}
}
