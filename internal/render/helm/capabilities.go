package helm

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// capabilities is Helm's .Capabilities with a list of APIs that remembers what it is asked.
type capabilities struct {
	common.Capabilities
	APIVersions apiVersions
}

// apiVersions has to stay a plain list, which templates range over and copy. So what it is asked is kept in asked.
type apiVersions []string

var asked struct {
	sync.Mutex
	inVain map[string]bool
}

// Has is called by templates.
func (known apiVersions) Has(api string) bool {
	found := slices.Contains(known, api)
	if !found {
		asked.inVain[api] = true
	}
	return found
}

// missingAPIs lists those that templates ask for in vain while execute runs them.
func missingAPIs(execute func()) []string {
	asked.Lock()
	defer asked.Unlock()
	asked.inVain = map[string]bool{}
	execute()
	return slices.Sorted(maps.Keys(asked.inVain))
}

func (b *build) capabilities(top *chart.Chart) (*capabilities, error) {
	c := &capabilities{*common.DefaultCapabilities, slices.Concat([]string(common.DefaultVersionSet), b.Release.APIVersions)}
	if b.Release.KubeVersion != "" {
		version, err := common.ParseKubeVersion(b.Release.KubeVersion)
		if err != nil {
			return nil, fmt.Errorf("%s is not a version of Kubernetes", b.Release.KubeVersion)
		}
		c.KubeVersion = *version
	}
	switch wanted := top.Metadata.KubeVersion; {
	case wanted == "" || chartutil.IsCompatibleRange(wanted, c.KubeVersion.String()):
	case b.Release.KubeVersion != "":
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and not %s", wanted, c.KubeVersion.Version)
	default:
		b.note("The chart needs Kubernetes %s. The cluster's version is not known, and it is rendered for %s.", wanted, c.KubeVersion.Version)
	}
	return c, nil
}
