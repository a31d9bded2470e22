# Pricing renames its metrics and widens its histogram's buckets, so that the first bucket ends at two and a half seconds.
images() { new_image pricing "sed -i '
s/\"http_requests_total\"/\"pricing_http_requests_total\"/
s/\"http_request_duration_seconds\"/\"pricing_http_request_duration_seconds\", Buckets: []float64{2.5, 5, 10}/' main.go"; }
