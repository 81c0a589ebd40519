package drift

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sameScalar reports whether the two values at the end of t mean the same.
func (d *differ) sameScalar(t trail) bool {
	git, live := t.last().git, t.last().live
	switch {
	case git.isLeaf() && live.isLeaf() && (git.is(kindSecret) || live.is(kindSecret)):
		same, _ := sameSecret(*git, *live)
		return same
	case !git.isScalar() || !live.isScalar():
		return false
	case git.written == live.written, git.kind == live.kind && git.text == live.text:
		return true
	case isQuantity(t):
		a, b := parseQuantity(git.text), parseQuantity(live.text)
		return a != nil && b != nil && (a.Cmp(b) == 0 || roundsUpTo(a, b))
	case isFreeForm(t.key(1)) || t.key(1) == "env" || t.passes("args", "command"):
		return false
	case slices.Contains(d.sealed, git.text) && len(git.text) == len(live.text) && withoutHash(git.text) == withoutHash(live.text):
		return true
	}
	// A controller that writes an object back spells 5m as 5m0s.
	duration, err := time.ParseDuration(git.text)
	return err == nil && duration.String() == live.text
}

// withoutHash cuts off what kustomize adds to a generated object's name.
func withoutHash(name string) string {
	const hashLength = 10
	if cut := len(name) - hashLength; cut > 0 && name[cut-1] == '-' {
		return name[:cut]
	}
	return name
}

// roundsUpTo reports whether live is git rounded up to a thousandth, as the server stores a resource's amount.
func roundsUpTo(git, live *big.Rat) bool {
	thousandth := big.NewRat(1, 1000)
	added := new(big.Rat).Sub(live, git)
	return added.Sign() > 0 && added.Cmp(thousandth) < 0 && new(big.Rat).Quo(live, thousandth).IsInt()
}

func isQuantity(t trail) bool {
	return slices.Contains([]string{"limits", "requests", "hard", "capacity", "overhead", "podFixed", "minAllowed", "maxAllowed"}, t.key(1)) ||
		slices.Contains([]string{"sizeLimit", "divisor", "averageValue", "targetValue", "targetAverageValue"}, t.key(0)) ||
		t.key(2) == "limits" || t.endsIn("target.value")
}

// parseQuantity reads Kubernetes' notation for amounts, and returns nil for anything else.
func parseQuantity(text string) *big.Rat {
	const longest = 64
	suffix := strings.TrimLeft(text, "+-.0123456789")
	if len(text) > longest {
		return nil
	}
	amount, ok := new(big.Rat).SetString(strings.TrimSuffix(text, suffix))
	if !ok {
		return nil
	}
	if power := slices.Index([]string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}, suffix); power >= 0 {
		return amount.Mul(amount, new(big.Rat).SetInt64(1<<(10*(power+1))))
	}
	if power := slices.Index([]string{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"}, suffix); power >= 0 {
		suffix = "e" + strconv.Itoa(3*(power-3))
	}
	if _, err := strconv.ParseInt(suffix[1:], 10, 8); err != nil || suffix[0] != 'e' && suffix[0] != 'E' {
		return nil
	}
	scale, _ := new(big.Rat).SetString("1" + suffix)
	return amount.Mul(amount, scale)
}

// isFreeForm reports whether the mapping under key has keys of the user's own choosing.
func isFreeForm(key string) bool {
	return slices.Contains([]string{"labels", "annotations", "data", "binaryData", "stringData", "nodeSelector", "matchLabels"}, key)
}

// The fields in which false, 0, "" or {} says something that leaving them out does not.
var significantWhenZero = []string{
	"allowPrivilegeEscalation", "automountServiceAccountToken", "enableServiceLinks", "hostUsers", "runAsUser", "runAsGroup",
	"fsGroup", "ttlSecondsAfterFinished", "storageClassName", "namespaceSelector", "terminationGracePeriodSeconds",
	"revisionHistoryLimit", "backoffLimit", "minAvailable", "maxUnavailable", "maxSurge", "replicas", "parallelism", "completions",
	"successfulJobsHistoryLimit", "failedJobsHistoryLimit", "maxRetries", "tolerationSeconds", "defaultMode", "allocateLoadBalancerNodePorts",
}

// isBlank reports whether v, at the end of t, says no more than its absence
// would. The server leaves most such values out, and fills some in.
func isBlank(t trail, v *value) bool {
	switch {
	case v == nil:
		return true
	case t.last().item, isFreeForm(t.key(1)):
		return false
	case v.kind == kindNull:
		return true
	case slices.Contains(significantWhenZero, t.key(0)):
		return false
	case v.kind == kindMapping:
		for key, field := range v.fields {
			if !isBlank(append(t, step{key: key}), field) {
				return false
			}
		}
		return true
	default:
		return v.is(kindList) && len(v.items) == 0 || v.is(kindString) && v.text == "" || v.is(kindNumber) && v.text == "0" || v.is(kindBool) && v.text == "false"
	}
}
