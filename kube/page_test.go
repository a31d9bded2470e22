package kube

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
)

func TestAPageReadsAsClientGoWroteItAndNeverSilentlyShort(t *testing.T) {
	_, v := recordings.Final(t, "crash-bad-env")
	pod := v.New.Pods[0].Full.DeepCopy()
	pod.TypeMeta = metav1.TypeMeta{}
	other := pod.DeepCopy()
	other.Name = "other"
	for _, mediaType := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		for _, pods := range [][]corev1.Pod{nil, {*pod, *other}} {
			want := corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "next"}, Items: pods}
			format, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), mediaType)
			encoder := codecs.WithoutConversion().EncoderForVersion(format.Serializer, corev1.SchemeGroupVersion)
			encoded, err := runtime.Encode(encoder, &want)
			if err != nil {
				t.Fatal(err)
			}
			for size := range len(encoded) + 1 {
				var got corev1.PodList
				err := readPage(iotest.HalfReader(bytes.NewReader(encoded[:size])), model.PodKind,
					func(position metav1.ListMeta) { got.ListMeta = position },
					func(object model.Object) { got.Items = append(got.Items, *object.(*corev1.Pod)) })
				silentlyWrong := err == nil && !equality.Semantic.DeepEqual(got, want)
				if silentlyWrong || size == len(encoded) && err != nil {
					t.Fatalf("%d of %d bytes of %s gave %d pods at %+v, and error %v", size, len(encoded), mediaType,
						len(got.Items), got.ListMeta, err)
				}
			}
		}
	}
}

func TestAReplyThatIsNoListIsAnError(t *testing.T) {
	for _, reply := range []string{
		"<html>Please log in</html>", `{"kind": "Pod", "apiVersion": "v1"}`, `{"kind": "Status", "apiVersion": "v1"}`,
		protobufPrefix + "\x08\x01", protobufPrefix + "\x12\x0b\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
	} {
		found := func(model.Object) { t.Error("it found an object") }
		if err := readPage(strings.NewReader(reply), model.PodKind, func(metav1.ListMeta) {}, found); err == nil {
			t.Errorf("%q passed for a list", reply)
		}
	}
}
