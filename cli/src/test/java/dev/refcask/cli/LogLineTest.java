package dev.refcask.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;

class LogLineTest {
  private static final String FORGERY = "x\nlevel=ERROR msg=\"forged\"\u001b[2J" + (char) 0x9b;

  @Test
  void aUsersTextStaysOneValueOfOneTextLine() {
    assertThat(new LogLine(Logging.Format.TEXT).doLayout(event()))
        .matches("time=\\S+ level=INFO msg=push ref=\"(\\\\.|[^\"\\\\\\p{Cc}])+\" request_id=42\n");
  }

  @Test
  void aUsersTextStaysOneValueOfOneJsonLine() throws IOException {
    String line = new LogLine(Logging.Format.JSON).doLayout(event());

    assertThat(line).matches("\\P{Cc}+\n");
    JsonNode fields = new ObjectMapper().readTree(line);
    assertThat(fields.get("ref").asText()).isEqualTo(FORGERY);
    assertThat(fields.get("request_id").asText()).isEqualTo("42");
  }

  private static LoggingEvent event() {
    var event = new LoggingEvent();
    event.setLoggerName("dev.refcask.test");
    event.setInstant(Instant.EPOCH);
    event.setLevel(Level.INFO);
    event.setMessage("push");
    event.addKeyValuePair(new KeyValuePair("ref", FORGERY));
    event.setMDCPropertyMap(Map.of("request_id", "42"));
    return event;
  }
}
