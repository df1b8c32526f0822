package dev.refcask.operator.repository;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.core.access.ManagedBy;
import dev.refcask.core.access.Settings;
import dev.refcask.core.maintenance.Authority;
import dev.refcask.core.manifest.Change;
import dev.refcask.core.manifest.RepoId;
import dev.refcask.core.manifest.State;
import dev.refcask.core.publish.Decision;
import dev.refcask.core.publish.Draft;
import dev.refcask.core.publish.RepositoryStateException;
import dev.refcask.core.publish.Snapshot;
import dev.refcask.crds.GitBackend;
import dev.refcask.crds.GitRepository;
import dev.refcask.crds.Reason;
import dev.refcask.operator.common.BlockedException;
import dev.refcask.operator.common.Specs;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Objects;

/** A resource's claim on a repository, and the pure decisions that follow from it. */
record Claim(RepoId repo, ManagedBy owner, boolean adoptionAllowed) {

  static Claim of(GitRepository resource, Namespace namespace, GitBackend backend) {
    ObjectMeta metadata = resource.getMetadata();
    return new Claim(
        Specs.valid(
            () ->
                new RepoId(
                    metadata.getNamespace(),
                    requireNonNullElse(resource.getSpec().name(), metadata.getName()))),
        new ManagedBy(
            metadata.getNamespace() + "/" + metadata.getName(), namespace.getMetadata().getUid()),
        backend.getSpec().allowAdoption());
  }

  String actor() {
    return "gitrepository:" + owner.resource();
  }

  boolean holds(Snapshot observed) {
    return owner.equals(observed.settings().managedBy());
  }

  /** A repository that no resource owns is free to take, unless someone deleted it. */
  void requireAvailable(Snapshot observed) {
    ManagedBy holder = observed.settings().managedBy();
    if (holder == null) {
      if (observed.manifest().state() == State.DELETED) {
        throw new BlockedException(
            Reason.OWNED_ELSEWHERE,
            repo
                + " was deleted outside Kubernetes; undelete it with the CLI, or wait until it is purged");
      }
      return;
    }
    boolean sameNamespace = holder.namespaceUid().equals(owner.namespaceUid());
    if (!sameNamespace && !adoptionAllowed) {
      throw new BlockedException(
          Reason.OWNED_ELSEWHERE,
          repo
              + " belongs to an earlier namespace of this name, or to one in another cluster; set allowAdoption in the GitBackend to take it over");
    }
    if (sameNamespace && !holds(observed) && observed.isLive()) {
      throw new BlockedException(
          Reason.OWNED_ELSEWHERE, repo + " belongs to the GitRepository " + holder.resource());
    }
  }

  /**
   * Makes an existing repository live with these settings, and never touches its refs. The answer
   * is false, and nothing changes, if the settings or the state are no longer those that were
   * {@code read}.
   */
  Decision<Boolean> assertOn(Snapshot observed, Snapshot read, Settings wanted) {
    if (observed.manifest().state() != read.manifest().state()
        || !observed.settings().equals(read.settings())) {
      return new Decision.Keep<>(false);
    }
    Change.Kind kind =
        switch (observed.manifest().state()) {
          case LIVE -> Change.Kind.SETTINGS;
          case SUSPENDED -> Change.Kind.RESUME;
          case DELETED -> Change.Kind.UNDELETE;
          case PURGED -> throw new IllegalStateException(repo + " must be seeded");
        };
    var change = new Change(actor(), kind, observed.settings().editsTo(wanted));
    return new Decision.Publish<>(
        new Draft(observed).state(State.LIVE).settings(wanted).log(change), true);
  }

  /** The right to delete, which ends if another resource takes the repository meanwhile. */
  Authority whileOwnedAsIn(Snapshot read) {
    return observed -> {
      if (!Objects.equals(observed.settings().managedBy(), read.settings().managedBy())) {
        throw new RepositoryStateException(repo + " changed hands meanwhile");
      }
      return actor();
    };
  }

  /** Stops serving the repository, if it is this resource's. The answer says whether it did. */
  Decision<Boolean> suspend(Snapshot observed) {
    if (!observed.isLive() || !holds(observed)) {
      return new Decision.Keep<>(false);
    }
    return new Decision.Publish<>(
        new Draft(observed).state(State.SUSPENDED).log(Change.of(actor(), Change.Kind.SUSPEND)),
        true);
  }
}
