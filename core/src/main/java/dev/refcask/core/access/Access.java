package dev.refcask.core.access;

import dev.refcask.core.manifest.Digest;
import dev.refcask.core.manifest.RepoId;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** Decides whether a caller is admitted. */
public final class Access {
  private Access() {}

  public static Admission admit(
      Caller caller, Permission needed, RepoId repo, Settings settings, Instant now) {
    Optional<Admission.Granted> known = identify(caller, settings);
    if (known.isPresent() && known.get().role().allows(needed)) {
      return known.get();
    }
    if (settings.publicRead() && needed == Permission.READ) {
      return new Admission.Granted("anonymous", Role.READER);
    }
    if (known.isPresent()) {
      return new Admission.Forbidden(
          "the role %s may not %s %s"
              .formatted(known.get().role(), needed.name().toLowerCase(Locale.ROOT), repo));
    }
    return settings.publicRead() ? new Admission.Unauthenticated() : stranger(caller);
  }

  /** The one answer for a repository that does not exist and for one that the caller cannot see. */
  public static Admission.Refused stranger(Caller caller) {
    return caller instanceof Caller.Anonymous
        ? new Admission.Unauthenticated()
        : new Admission.NotFound();
  }

  private static Optional<Admission.Granted> identify(Caller caller, Settings settings) {
    return switch (caller) {
      case Caller.Anonymous _ -> Optional.empty();
      case Caller.TokenBearer(Digest hash) ->
          settings.tokens().stream()
              .filter(token -> token.hash().equals(hash))
              .findAny()
              .map(token -> new Admission.Granted("token:" + token.id(), token.role()));
    };
  }
}
