package dev.refcask.cli;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;

/** One event as one line, of {@code name=value} pairs or of JSON, whatever its values hold. */
final class LogLine extends LayoutBase<ILoggingEvent> {
  private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\w./:@+-]+");

  private final Logging.Format format;

  LogLine(Logging.Format format) {
    this.format = format;
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    ObjectNode fields = fields(event);
    return Text.printable(format == Logging.Format.JSON ? fields.toString() : pairs(fields)) + "\n";
  }

  private static ObjectNode fields(ILoggingEvent event) {
    ObjectNode fields =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("level", event.getLevel().toString())
            .put("msg", event.getFormattedMessage());
    if (event.getKeyValuePairs() != null) {
      for (var pair : event.getKeyValuePairs()) {
        switch (pair.value) {
          case Integer number -> fields.put(pair.key, number);
          case Long number -> fields.put(pair.key, number);
          case null, default -> fields.put(pair.key, String.valueOf(pair.value));
        }
      }
    }
    event.getMDCPropertyMap().forEach(fields::put);
    if (!event.getLoggerName().startsWith("dev.refcask")) {
      fields.put("logger", event.getLoggerName());
    }
    if (event.getThrowableProxy() != null) {
      fields.put("error", ThrowableProxyUtil.asString(event.getThrowableProxy()));
    }
    return fields;
  }

  private static String pairs(ObjectNode fields) {
    var line = new StringBuilder();
    fields.forEachEntry(
        (name, value) -> {
          boolean plain = NEEDS_NO_QUOTES.matcher(value.asText()).matches();
          line.append(name).append('=').append(plain ? value.asText() : value).append(' ');
        });
    return line.toString().strip();
  }
}
