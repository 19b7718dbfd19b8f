package health

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

func job(j *batchv1.Job, env Env) Verdict {
	trueCondition := func(conditionType batchv1.JobConditionType) *batchv1.JobCondition {
		for i, c := range j.Status.Conditions {
			if c.Type == conditionType && c.Status == corev1.ConditionTrue {
				return &j.Status.Conditions[i]
			}
		}
		return nil
	}
	var v Verdict
	switch failed := cmp.Or(trueCondition(batchv1.JobFailed), trueCondition(batchv1.JobFailureTarget)); {
	case failed != nil:
		v = verdict(Failed, Reason(failed.Reason).Or(JobFailed), "%s", detail("the job failed", failed.Message))
	case trueCondition(batchv1.JobComplete) != nil:
		return available(Completed, "completed")
	case ptr.Deref(j.Spec.Suspend, false):
		return verdict(Suspended, Paused, "the job is suspended")
	case j.Status.Failed > 0:
		v = notYet(Running, "%d of %d completions, %d failed", j.Status.Succeeded, ptr.Deref(j.Spec.Completions, 1), j.Status.Failed)
	default:
		v = notYet(Running, "%d of %d completions", j.Status.Succeeded, ptr.Deref(j.Spec.Completions, 1))
	}
	pods, err := findPods(env, ownedPodsQuery(&j.ObjectMeta, j.Spec.Selector))
	if err != nil {
		return v.warnNoCauses("pods", err)
	}
	if lastTry(j) {
		return withPodCauses(v, env, pods, lastTryOfJob)
	}
	return withPodCauses(v, env, pods, leaveCrashesToJob)
}

// lastTry reports whether one more failed pod will fail the Job.
func lastTry(j *batchv1.Job) bool {
	s := j.Spec
	return s.BackoffLimit != nil && j.Status.Failed >= *s.BackoffLimit && s.PodFailurePolicy == nil && s.SuccessPolicy == nil && s.BackoffLimitPerIndex == nil
}

// expiredJob reports whether an object is a Job that has finished and has a TTL. Its deletion does not
// undo its result.
func expiredJob(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind() == batchv1.SchemeGroupVersion.WithKind("Job").GroupKind() &&
		field(obj.Object, "spec", "ttlSecondsAfterFinished") != nil &&
		(conditionOf(obj, string(batchv1.JobComplete)).isTrue() || conditionOf(obj, string(batchv1.JobFailed)).isTrue())
}

func cronJob(c *batchv1.CronJob, _ Env) Verdict {
	v := exists()
	if ptr.Deref(c.Spec.Suspend, false) {
		v = v.warn("it is suspended, and starts no jobs")
	}
	if s := c.Status; s.LastScheduleTime != nil && len(s.Active) == 0 && (s.LastSuccessfulTime == nil || s.LastSuccessfulTime.Before(s.LastScheduleTime)) {
		v = v.warn("its last job did not succeed")
	}
	return v
}
