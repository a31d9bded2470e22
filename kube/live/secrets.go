package live

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	// secretsStayKnown is how long one read of a Secret serves. A pod that starts after that may have other values.
	secretsStayKnown = 5 * time.Second
	secretPatience   = 10 * time.Second
)

// A secretRead is shared by all the logs that wait for it.
type secretRead struct {
	expires time.Time
	done    chan struct{}
}

// learnSecretsOf returns when the values that some pods could print are known, or are known to be unreadable.
func (s *Session) learnSecretsOf(ctx context.Context, logs ...model.Query) {
	var secrets []model.Ref
	s.mu.Lock()
	for _, log := range logs {
		secrets = append(secrets, s.store.SecretsOf(log.Namespace, log.UID)...)
	}
	s.mu.Unlock()
	s.learnSecrets(ctx, secrets)
}

func (s *Session) learnSecrets(ctx context.Context, secrets []model.Ref) {
	var reads []*secretRead
	s.mu.Lock()
	for _, secret := range secrets {
		if last := s.secrets[secret]; last == nil || time.Now().After(last.expires) {
			read := &secretRead{expires: time.Now().Add(secretsStayKnown), done: make(chan struct{})}
			s.secrets[secret] = read
			// Others may wait for it, so it does not end with the job that asked first.
			go store.CatchPanic(s.options.Crashed, func() { s.readSecret(context.WithoutCancel(ctx), secret, read) })
		}
		reads = append(reads, s.secrets[secret])
	}
	s.mu.Unlock()
	for _, read := range reads {
		select {
		case <-read.done:
		case <-ctx.Done():
		}
	}
}

func (s *Session) readSecret(ctx context.Context, secret model.Ref, read *secretRead) {
	defer close(read.done)
	ctx, cancel := context.WithTimeout(ctx, secretPatience)
	defer cancel()
	data, answer := s.client.SecretData(ctx, secret)
	query := model.Query{Source: model.SecretValues, Ref: secret}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.LearnSecret(secret.Namespace, data)
	if answer.Status == model.Forbidden { // asking again would only fill the audit log
		read.expires = time.Now().Add(time.Hour)
	}
	if s.store.Answer(query).Status != answer.Status {
		s.apply(store.Change{Query: &query, Answer: &answer})
	}
}

// hasLastWords reports whether a container has left a termination message, which its program wrote.
func hasLastWords(pod *corev1.Pod) bool {
	left := func(c corev1.ContainerStatus) bool {
		return slices.ContainsFunc([]*corev1.ContainerStateTerminated{c.State.Terminated, c.LastTerminationState.Terminated},
			func(exit *corev1.ContainerStateTerminated) bool { return exit != nil && exit.Message != "" })
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, left) || slices.ContainsFunc(pod.Status.InitContainerStatuses, left)
}
