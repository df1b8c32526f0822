package dev.refcask.operator.backend;

import dev.refcask.crds.AdmittedStore;
import dev.refcask.crds.BackendStatus;
import dev.refcask.crds.GitBackend;
import dev.refcask.crds.Reason;
import dev.refcask.operator.common.BlockedException;
import dev.refcask.operator.common.Finding;
import dev.refcask.operator.common.Installation;
import dev.refcask.operator.common.Names;
import dev.refcask.operator.common.Reporter;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.ErrorStatusUpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Probes a backend's store, and runs relays for the last configuration that passed. */
@ControllerConfiguration(name = "gitbackend")
@Workflow(
    explicitInvocation = true,
    dependents = {
      @Dependent(type = RelayDependents.RelayDeployment.class),
      @Dependent(type = RelayDependents.RelayService.class),
      @Dependent(type = RelayDependents.RelayBudget.class),
      @Dependent(
          type = RelayDependents.RelayIngress.class,
          reconcilePrecondition = RelayDependents.IngressWanted.class)
    })
public final class BackendReconciler implements Reconciler<GitBackend> {
  private final KubernetesClient client;
  private final Installation installation;
  private final Prober prober;
  private final Reporter reporter;

  public BackendReconciler(KubernetesClient client, Installation installation) {
    this.client = client;
    this.installation = installation;
    prober = new Prober(client, installation);
    reporter = new Reporter(client);
  }

  @Override
  public List<EventSource<?, GitBackend>> prepareEventSources(
      EventSourceContext<GitBackend> context) {
    var jobs =
        InformerEventSourceConfiguration.from(Job.class, GitBackend.class)
            .withNamespacesInheritedFromController()
            .withLabelSelector(Names.MANAGED);
    var secrets =
        InformerEventSourceConfiguration.from(Secret.class, GitBackend.class)
            .withNamespacesInheritedFromController()
            .withSecondaryToPrimaryMapper(
                secret ->
                    context
                        .getPrimaryCache()
                        .list(secret.getMetadata().getNamespace())
                        .map(ResourceID::fromResource)
                        .collect(Collectors.toSet()));
    return List.of(
        new InformerEventSource<>(jobs.build(), context),
        new InformerEventSource<>(secrets.build(), context));
  }

  @Override
  public UpdateControl<GitBackend> reconcile(GitBackend cached, Context<GitBackend> context) {
    // The status says which configuration is admitted, and a stale one would roll the relays back.
    GitBackend backend = client.resource(cached).get();
    if (backend == null || backend.isMarkedForDeletion()) {
      return UpdateControl.noUpdate();
    }
    Instant now = Instant.now();
    var inUse = new HashSet<String>();
    Prober.Result probe;
    try {
      Candidate candidate = prober.candidate(backend);
      inUse.add(candidate.fingerprint());
      probe = prober.judge(backend, candidate, now);
    } catch (BlockedException e) {
      probe = new Prober.Result(e.finding(), backend.getStatus().admitted(), Optional.empty());
    }

    AdmittedStore admitted = probe.admitted();
    if (admitted == null) {
      report(backend, probe, probe.finding(), null);
      prober.keepOnly(backend, inUse);
    } else {
      inUse.add(admitted.fingerprint());
      BackendStatus before = backend.getStatus();
      if (!admitted.equals(before.admitted())) {
        // First, so that the operator uses the keys that relays get even if some object is then
        // refused.
        reporter.status(
            backend,
            new BackendStatus(
                before.observedGeneration(), before.conditions(), before.url(), admitted));
      }
      if (serve(backend, probe, new Relays(installation, backend, admitted), context)) {
        prober.keepOnly(backend, inUse);
      }
    }
    UpdateControl<GitBackend> done = UpdateControl.noUpdate();
    return probe.retryAt().map(at -> done.rescheduleAfter(Duration.between(now, at))).orElse(done);
  }

  /** Whether the roll-out is over, so that no pod needs the keys of an earlier configuration. */
  private boolean serve(
      GitBackend backend, Prober.Result probe, Relays relays, Context<GitBackend> context) {
    Optional<Finding> badGrant = new GrantsFile(client).publish(backend);
    RelayDependents.reconcile(context, relays);
    Deployment deployment =
        client
            .apps()
            .deployments()
            .inNamespace(backend.getMetadata().getNamespace())
            .withName(Names.relay(backend))
            .require();
    Finding rollout = Relays.rollout(deployment);
    boolean announced =
        backend.getStatus().url() != null
            || Relays.answers(deployment)
            || rollout.reason().isGood();
    Finding verdict = probe.finding();
    Finding ready =
        verdict.reason().isGood()
            ? badGrant.orElse(rollout)
            : new Finding(
                verdict.reason(),
                verdict.message() + "; the relays keep the last admitted configuration");
    report(backend, probe, ready, announced ? relays.url() : null);
    return rollout.reason().isGood();
  }

  private void report(
      GitBackend backend, Prober.Result probe, Finding ready, @Nullable String url) {
    long generation = backend.getMetadata().getGeneration();
    List<Condition> before = backend.getStatus().conditions();
    Instant now = Instant.now();
    List<Condition> conditions =
        List.of(
            probe.finding().toCondition(Reason.ADMITTED_CONDITION, generation, before, now),
            ready.toCondition(Reason.READY_CONDITION, generation, before, now));
    reporter.status(backend, new BackendStatus(generation, conditions, url, probe.admitted()));
    reporter.event(backend, probe.finding(), before);
    if (ready.reason() != probe.finding().reason()) {
      reporter.event(backend, ready, before);
    }
  }

  @Override
  public ErrorStatusUpdateControl<GitBackend> updateErrorStatus(
      GitBackend cached, Context<GitBackend> context, Exception failure) {
    GitBackend backend = client.resource(cached).get();
    if (backend != null) {
      BackendStatus status = backend.getStatus();
      long generation = backend.getMetadata().getGeneration();
      Finding finding = Finding.ofFailure(failure);
      List<Condition> conditions =
          Stream.concat(
                  status.conditions().stream()
                      .filter(old -> old.getType().equals(Reason.ADMITTED_CONDITION)),
                  Stream.of(
                      finding.toCondition(
                          Reason.READY_CONDITION, generation, status.conditions(), Instant.now())))
              .toList();
      reporter.status(
          backend, new BackendStatus(generation, conditions, status.url(), status.admitted()));
      reporter.event(backend, finding, status.conditions());
    }
    return ErrorStatusUpdateControl.noStatusUpdate();
  }
}
