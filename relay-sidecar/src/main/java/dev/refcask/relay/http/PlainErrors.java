package dev.refcask.relay.http;

import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.server.exceptions.response.ErrorContext;
import io.micronaut.http.server.exceptions.response.ErrorResponseProcessor;
import jakarta.inject.Singleton;

/** Micronaut's own errors, such as a path with no route, as text: git prints nothing else. */
@Singleton
final class PlainErrors implements ErrorResponseProcessor<String> {
  @Override
  public MutableHttpResponse<String> processResponse(
      ErrorContext context, MutableHttpResponse<?> response) {
    String text =
        context.hasErrors() && response.code() != 500
            ? context.getErrors().getFirst().getMessage()
            : response.reason();
    return Responses.withText(
        response,
        text.equals("Page Not Found") ? "not found; repositories are at /git/OWNER/NAME" : text);
  }
}
