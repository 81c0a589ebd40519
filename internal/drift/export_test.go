package drift

// PresetKeys calls visit for each label and annotation of each preset.
func PresetKeys(visit func(preset, block, key string)) {
	for _, p := range presets {
		for block, keys := range map[string][]string{"annotations": p.annotations, "labels": p.labels} {
			for _, key := range keys {
				visit(p.name, block, key)
			}
		}
	}
}
