package dev.refcask.conformance;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refcask.core.store.EtagForm;

/** What the probe found. */
public sealed interface Verdict {

  /** Every check passed with this form of ETag, which writers must then use. */
  record Admitted(EtagForm etagForm) implements Verdict {}

  /** The store answered, and answered wrongly. Asking again will not help. */
  record Rejected(Check check, String expected, String got) implements Verdict {}

  /** The store could not be judged: it is unreachable, or the credentials or bucket are wrong. */
  record Undecided(String cause) implements Verdict {}

  /** One line for people. */
  default String text() {
    return switch (this) {
          case Admitted _ -> "admitted: ";
          case Rejected _ -> "rejected: ";
          case Undecided _ -> "could not decide: ";
        }
        + message();
  }

  /** One line of JSON that fits the 4 KB of a pod's termination message. */
  default String json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    switch (this) {
      case Admitted(EtagForm form) ->
          json.put("verdict", "admitted").put("etagForm", form.toString());
      case Rejected rejected ->
          json.put("verdict", "rejected").put("check", rejected.check().toString());
      case Undecided _ -> json.put("verdict", "undecided");
    }
    return json.put("message", message()).toString();
  }

  private String message() {
    String message =
        switch (this) {
          case Admitted(EtagForm form) -> "every check passed, with " + form + " ETags";
          case Rejected(Check check, String expected, String got) ->
              "check " + check + " expected " + expected + ", but got " + got;
          case Undecided(String cause) -> cause;
        };
    // Parts of it come from the store. No character takes more than 6 bytes in JSON.
    return "%.600s".formatted(message.replaceAll("\\p{Cc}", " "));
  }
}
