package dev.refcask.relay.identity;

import static dev.refcask.relay.identity.Refusals.require;
import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.refcask.core.access.Caller;
import dev.refcask.core.access.Principal;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks a JWT's signature, issuer, audience and times. */
public final class JwtVerifier {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final Pattern SERVICE_ACCOUNT =
      Pattern.compile("system:serviceaccount:([^:]+):[^:]+");

  private final List<IssuerKeys> issuers;
  private final InstantSource clock;
  private final VerifiedCache<Caller.Verified> verified;

  public JwtVerifier(List<JwtIssuer> issuers, InstantSource clock) {
    // Those that can be recognised without a fetch come first, so no other's outage stops them.
    this.issuers =
        issuers.stream()
            .sorted(Comparator.comparing(issuer -> issuer.issuer() == null))
            .map(issuer -> new IssuerKeys(issuer, clock))
            .toList();
    this.clock = clock;
    verified = new VerifiedCache<>(clock, caller -> requireNonNull(caller.expiresAt()));
  }

  public static boolean looksLikeJwt(String secret) {
    return secret.startsWith("eyJ") && secret.chars().filter(c -> c == '.').count() == 2;
  }

  public Caller.Verified verify(String jwt) {
    return verified.get(
        jwt,
        () -> {
          try {
            return verify(SignedJWT.parse(jwt));
          } catch (ParseException | JOSEException _) {
            throw Refusals.because("the JWT is malformed, or is not signed");
          }
        });
  }

  private Caller.Verified verify(SignedJWT jwt) throws ParseException, JOSEException {
    JWTClaimsSet claims = jwt.getJWTClaimsSet();
    IssuerKeys issuer =
        issuers.stream()
            .filter(candidate -> isFor(candidate.config(), claims) && isFrom(candidate, claims))
            .findFirst()
            .orElseThrow(
                () -> Refusals.because("this relay does not accept the JWT's issuer and audience"));
    require(
        isSigned(jwt, issuer.current(jwt.getHeader().getKeyID()).keys()),
        "the JWT was not signed by a key of its issuer");

    Instant now = clock.instant();
    require(claims.getExpirationTime() != null, "the JWT has no expiry");
    require(claims.getSubject() != null, "the JWT has no subject");
    Instant expiry = claims.getExpirationTime().toInstant();
    require(now.isBefore(expiry), "the JWT has expired");
    require(
        claims.getNotBeforeTime() == null
            || claims.getNotBeforeTime().toInstant().isBefore(now.plus(CLOCK_SKEW)),
        "the JWT is not valid yet");

    JwtIssuer config = issuer.config();
    return new Caller.Verified(
        Refusals.check(() -> Principal.user(config.name(), claims.getSubject())),
        groups(config, claims),
        claims.getAudience().contains(config.audience())
            ? Caller.Purpose.GIT
            : Caller.Purpose.MANAGEMENT,
        expiry,
        null);
  }

  private static boolean isFor(JwtIssuer config, JWTClaimsSet claims) {
    return claims.getAudience().contains(config.audience())
        || claims.getAudience().contains(config.manageAudience());
  }

  private static boolean isFrom(IssuerKeys issuer, JWTClaimsSet claims) {
    String given = issuer.config().issuer();
    return (given != null ? given : issuer.current(null).issuer()).equals(claims.getIssuer());
  }

  /** Only public-key algorithms, so that a published key can never serve as an HMAC secret. */
  private static boolean isSigned(SignedJWT jwt, JWKSet keys) throws JOSEException {
    var algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    var selector =
        new JWSVerificationKeySelector<SecurityContext>(algorithms, new ImmutableJWKSet<>(keys));
    for (Key key : selector.selectJWSKeys(jwt.getHeader(), null)) {
      if (jwt.verify(new DefaultJWSVerifierFactory().createJWSVerifier(jwt.getHeader(), key))) {
        return true;
      }
    }
    return false;
  }

  private static Set<Principal> groups(JwtIssuer config, JWTClaimsSet claims) {
    var names = new ArrayList<String>();
    switch (claims.getClaim(config.groupsClaim())) {
      case String one -> names.add(one);
      case List<?> many -> many.forEach(name -> names.add(String.valueOf(name)));
      case null, default -> {}
    }
    // Kubernetes derives these from the subject too; its tokens do not list them.
    Matcher account = SERVICE_ACCOUNT.matcher(claims.getSubject());
    if (account.matches()) {
      names.add("system:serviceaccounts");
      names.add("system:serviceaccounts:" + account.group(1));
    }
    var groups = new HashSet<Principal>();
    for (String name : names) {
      try {
        groups.add(Principal.group(config.name(), name));
      } catch (IllegalArgumentException _) {
        // No grant and no ban can name such a group.
      }
    }
    return groups;
  }
}
