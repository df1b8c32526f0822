package dev.refcask.operator.common;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * How the chart installed this operator.
 *
 * @param name the name of the operator's Service, Lease and webhook configuration
 * @param backendNamespaces the only namespaces in which a GitBackend is honoured
 * @param cleanupPatience how long a deleted resource waits for a store that does not answer
 */
public record Installation(
    String name,
    String namespace,
    Set<String> backendNamespaces,
    String relayImage,
    String pullPolicy,
    List<String> pullSecrets,
    Duration cleanupPatience) {

  public static Installation from(Map<String, String> environment) {
    UnaryOperator<String> value =
        name ->
            requireNonNull(environment.get("REFCASK_" + name), "REFCASK_" + name + " is not set");
    return new Installation(
        value.apply("OPERATOR_NAME"),
        value.apply("OPERATOR_NAMESPACE"),
        Set.copyOf(words(value.apply("BACKEND_NAMESPACES"))),
        value.apply("RELAY_IMAGE"),
        value.apply("PULL_POLICY"),
        words(value.apply("PULL_SECRETS")),
        Duration.ofSeconds(Long.parseLong(value.apply("CLEANUP_SECONDS"))));
  }

  private static List<String> words(String commaSeparated) {
    return Arrays.stream(commaSeparated.split(",")).filter(word -> !word.isEmpty()).toList();
  }
}
