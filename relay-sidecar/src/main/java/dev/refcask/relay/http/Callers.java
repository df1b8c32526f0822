package dev.refcask.relay.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.core.access.Caller;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpRequest;
import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.Locale;

/** Turns a request's credentials into a {@link Caller}. What cannot be read is anonymous. */
@Singleton
public class Callers {
  private static final String TOKEN_PREFIX = "rck_";

  public Caller of(HttpRequest<?> request) {
    String header = request.getHeaders().get(HttpHeaders.AUTHORIZATION);
    int space = header == null ? -1 : header.indexOf(' ');
    if (header == null || space < 0) {
      return new Caller.Anonymous();
    }
    String value = header.substring(space + 1).strip();
    return switch (header.substring(0, space).toLowerCase(Locale.ROOT)) {
      case "basic" -> ofSecret(basicSecret(value));
      case "bearer" -> ofSecret(value);
      default -> new Caller.Anonymous();
    };
  }

  /** The value of {@code WWW-Authenticate} in a 401. */
  public String challenge() {
    return "Basic realm=\"refcask\", charset=\"UTF-8\"";
  }

  private static Caller ofSecret(String secret) {
    return secret.isEmpty() ? new Caller.Anonymous() : Caller.TokenBearer.of(secret);
  }

  /**
   * The password, or a token given as the user name. Git tries {@code https://alice@host} with an
   * empty password, and asks for the real one only after a 401.
   */
  private static String basicSecret(String encoded) {
    String[] userAndPassword;
    try {
      userAndPassword = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
    } catch (IllegalArgumentException _) {
      return "";
    }
    String user = userAndPassword[0].strip();
    // A token that was read from a file often ends in a newline.
    String password = userAndPassword.length == 2 ? userAndPassword[1].strip() : "";
    return user.startsWith(TOKEN_PREFIX) && !password.startsWith(TOKEN_PREFIX) ? user : password;
  }
}
