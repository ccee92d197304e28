{{- /*
The library renders these files, which describe what the chart runs. Their fields are explained in windlass's
helm_builder/common/description/description.cue, and the annotations in docs/reference/charts.md.
*/}}
{{ include "library.objects" (list . "_dependencies.yaml" "_config.yaml" "_workloads.yaml" "_jobs.yaml") }}
