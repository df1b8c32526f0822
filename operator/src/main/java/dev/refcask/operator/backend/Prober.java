package dev.refcask.operator.backend;

import dev.refcask.crds.AdmittedStore;
import dev.refcask.crds.GitBackend;
import dev.refcask.crds.Reason;
import dev.refcask.operator.common.Finding;
import dev.refcask.operator.common.Installation;
import dev.refcask.operator.common.Names;
import dev.refcask.operator.common.SecretValues;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets a verdict on a backend's store. Its Jobs are its only memory, so it can die at any point.
 */
final class Prober {
  private final KubernetesClient client;
  private final Installation installation;

  /** {@code admitted} is the configuration for relays to use, which may be an earlier one. */
  record Result(Finding finding, @Nullable AdmittedStore admitted, Optional<Instant> retryAt) {
    Result(Reason reason, String message, @Nullable AdmittedStore admitted) {
      this(new Finding(reason, message), admitted, Optional.empty());
    }
  }

  Prober(KubernetesClient client, Installation installation) {
    this.client = client;
    this.installation = installation;
  }

  Candidate candidate(GitBackend backend) {
    return Candidate.of(
        backend,
        Optional.ofNullable(backend.getSpec().s3().secretRef())
            .map(
                secret ->
                    SecretValues.fetch(
                        client, backend.getMetadata().getNamespace(), secret.name())));
  }

  Result judge(GitBackend backend, Candidate candidate, Instant now) {
    candidate
        .keys()
        .ifPresent(keys -> client.resource(keys).fieldManager(Names.OPERATOR).serverSideApply());
    AdmittedStore before = backend.getStatus().admitted();
    if (before != null && before.fingerprint().equals(candidate.fingerprint())) {
      return admitted(candidate, before.etagForm());
    }
    List<Job> attempts =
        jobs(backend).stream()
            .filter(job -> candidate.fingerprint().equals(fingerprint(job)))
            .sorted(Comparator.comparingInt(ProbeJob::attempt))
            .toList();
    if (attempts.isEmpty()) {
      return probing(start(backend, candidate, 1), before);
    }
    Job last = attempts.getLast();
    ProbeJob.Verdict verdict = verdict(last);
    if (verdict instanceof ProbeJob.Running
        && attempts.size() > 1
        && verdict(attempts.getFirst()) instanceof ProbeJob.Undecided earlier) {
      return new Result(
          Reason.UNDECIDED, earlier.cause(), before); // The cause stays on show meanwhile.
    }
    attempts.subList(0, attempts.size() - 1).forEach(this::delete);
    return switch (verdict) {
      case ProbeJob.Running _ -> probing(last, before);
      case ProbeJob.Admitted(String etagForm) -> admitted(candidate, etagForm);
      case ProbeJob.Rejected(String cause) -> {
        if (!last.getMetadata().getAnnotations().containsKey(ProbeJob.REJECTED)) {
          client
              .resource(last)
              .patch(
                  PatchContext.of(PatchType.JSON_MERGE),
                  client
                      .getKubernetesSerialization()
                      .asJson(
                          Map.of(
                              "metadata",
                              Map.of("annotations", Map.of(ProbeJob.REJECTED, cause)))));
        }
        yield new Result(Reason.REJECTED, cause, before);
      }
      case ProbeJob.Undecided(String cause, Instant retryAt) -> {
        if (!retryAt.isAfter(now)) {
          start(backend, candidate, ProbeJob.attempt(last) + 1);
        }
        yield new Result(
            new Finding(Reason.UNDECIDED, cause),
            before,
            Optional.of(retryAt).filter(now::isBefore));
      }
    };
  }

  /** Removes the Jobs and the keys of every configuration but these. */
  void keepOnly(GitBackend backend, Set<String> fingerprints) {
    List<Secret> keys =
        client
            .secrets()
            .inNamespace(backend.getMetadata().getNamespace())
            .withLabels(Names.labels(backend, Candidate.KEYS_COMPONENT))
            .list()
            .getItems();
    Stream.<HasMetadata>concat(jobs(backend).stream(), keys.stream())
        .filter(object -> !fingerprints.contains(fingerprint(object)))
        .forEach(this::delete);
  }

  private static Result admitted(Candidate candidate, String etagForm) {
    return new Result(
        Reason.ADMITTED,
        "the store passed every check of the probe",
        new AdmittedStore(candidate.fingerprint(), etagForm, candidate.s3()));
  }

  private static Result probing(Job job, @Nullable AdmittedStore before) {
    return new Result(Reason.PROBING, "waiting for the Job " + job.getMetadata().getName(), before);
  }

  private Job start(GitBackend backend, Candidate candidate, int attempt) {
    return client.resource(ProbeJob.build(installation, backend, candidate, attempt)).create();
  }

  private ProbeJob.Verdict verdict(Job job) {
    return ProbeJob.verdict(
        job,
        client
            .pods()
            .inNamespace(job.getMetadata().getNamespace())
            .withLabelSelector(job.getSpec().getSelector())
            .list()
            .getItems());
  }

  private List<Job> jobs(GitBackend backend) {
    return client
        .resources(Job.class)
        .inNamespace(backend.getMetadata().getNamespace())
        .withLabels(Names.labels(backend, ProbeJob.COMPONENT))
        .list()
        .getItems();
  }

  private void delete(HasMetadata object) {
    client.resource(object).withPropagationPolicy(DeletionPropagation.BACKGROUND).delete();
  }

  private static String fingerprint(HasMetadata object) {
    return object.getMetadata().getLabels().getOrDefault(Names.FINGERPRINT, "");
  }
}
