package dev.refcask.operator.repository;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.core.access.ManagedBy;
import dev.refcask.core.access.Member;
import dev.refcask.core.access.Principal;
import dev.refcask.core.access.Protection;
import dev.refcask.core.access.RefPattern;
import dev.refcask.core.access.Settings;
import dev.refcask.core.access.Token;
import dev.refcask.core.access.WebUrls;
import dev.refcask.core.access.Webhook;
import dev.refcask.core.manifest.Digest;
import dev.refcask.core.manifest.RefNames;
import dev.refcask.crds.CredentialSpec;
import dev.refcask.crds.ProtectionSpec;
import dev.refcask.crds.Reason;
import dev.refcask.crds.RepositorySpec;
import dev.refcask.crds.SecretKey;
import dev.refcask.crds.WebhookSpec;
import dev.refcask.operator.common.BlockedException;
import dev.refcask.operator.common.Finding;
import dev.refcask.operator.common.Specs;
import java.time.Instant;
import java.util.Optional;

/** Turns a GitRepository's spec into the repository's settings. */
final class WantedSettings {
  private WantedSettings() {}

  /** The values in a resource's Secrets. Each is empty if its Secret cannot be used. */
  interface Secrets {
    Optional<String> token(CredentialSpec entry);

    Optional<String> value(SecretKey source);

    void note(Finding problem);
  }

  static Settings of(
      RepositorySpec spec, ManagedBy owner, Settings present, Secrets secrets, Instant now) {
    return Specs.valid(
        () ->
            Settings.DEFAULT.edit(
                settings -> {
                  settings.managedBy = owner;
                  for (CredentialSpec entry : spec.credentials()) {
                    secrets
                        .token(entry)
                        .ifPresent(
                            secret -> settings.tokens.add(token(entry, secret, present, now)));
                  }
                  spec.members()
                      .forEach(
                          member ->
                              settings.members.add(
                                  new Member(
                                      Principal.parse(member.principal()),
                                      Specs.role(member.role()))));
                  spec.maintainers().forEach(who -> settings.maintainers.add(Principal.parse(who)));
                  spec.bans().forEach(who -> settings.bans.add(Principal.parse(who)));
                  spec.protections().forEach(rule -> settings.protections.add(protection(rule)));
                  spec.webhooks()
                      .forEach(hook -> webhook(hook, secrets).ifPresent(settings.webhooks::add));
                  settings.agentOwner =
                      spec.agentOwner() == null ? null : Principal.parse(spec.agentOwner());
                  settings.publicRead = spec.publicRead();
                  settings.archived = spec.archived();
                  settings.htmlUrl =
                      spec.htmlUrl() == null ? null : WebUrls.parse("htmlUrl", spec.htmlUrl());
                  settings.retention =
                      spec.retention() == null ? null : Specs.duration(spec.retention());
                }));
  }

  /** A token that is already there keeps its age, so that a reconciliation changes nothing. */
  private static Token token(CredentialSpec entry, String secret, Settings present, Instant now) {
    Digest hash = Token.hash(secret);
    Instant created =
        present.tokens().stream()
            .filter(token -> token.hash().equals(hash))
            .map(Token::createdAt)
            .findAny()
            .orElse(now);
    return Token.of(secret, Specs.role(entry.role()), created, entry.secretName())
        .expiringAt(Specs.time(entry.expires()));
  }

  private static Protection protection(ProtectionSpec rule) {
    return new Protection(
        RefPattern.parse(rule.pattern()),
        rule.leastRole() == null ? null : Specs.role(rule.leastRole()),
        requireNonNullElse(rule.noForcePush(), false),
        requireNonNullElse(rule.noDelete(), false));
  }

  /**
   * A hook whose Secret is unusable is left out: never sent unsigned, and no bar to a revocation.
   */
  private static Optional<Webhook> webhook(WebhookSpec hook, Secrets secrets) {
    Optional<String> url =
        hook.urlFrom() == null ? Optional.ofNullable(hook.url()) : secrets.value(hook.urlFrom());
    SecretKey signing = hook.secretFrom();
    try {
      return url.flatMap(
          target ->
              signing == null
                  ? Optional.of(Webhook.of(target, null))
                  : secrets.value(signing).map(key -> Webhook.of(target, key)));
    } catch (IllegalArgumentException e) {
      secrets.note(new Finding(Reason.SECRET_UNUSABLE, "a webhook is left out: " + e.getMessage()));
      return Optional.empty();
    }
  }

  static String initialHead(RepositorySpec spec) {
    String branch = spec.initialBranch();
    String head = branch.startsWith(RefNames.HEADS) ? branch : RefNames.HEADS + branch;
    if (!RefNames.isValid(head)) {
      throw new BlockedException(
          Reason.INVALID_SPEC, "initialBranch is not a name that git allows: " + branch);
    }
    return head;
  }
}
