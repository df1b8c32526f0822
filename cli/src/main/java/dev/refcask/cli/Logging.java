package dev.refcask.cli;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import java.nio.charset.StandardCharsets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Sends the log to standard error. */
final class Logging {
  enum Format {
    TEXT,
    JSON
  }

  private Logging() {}

  /** The level is for our own classes. Libraries stay at warnings: below, they log credentials. */
  static void configure(Format format, Level level) {
    var context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setLayout(new LogLine(format));
    encoder.setCharset(StandardCharsets.UTF_8);
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();

    var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    root.setLevel(logback(level == Level.ERROR ? level : Level.WARN));
    context.getLogger("dev.refcask").setLevel(logback(level));
    // It logs a failed start, which the command reports itself.
    context
        .getLogger("io.micronaut.http.server.netty.NettyHttpServer")
        .setLevel(ch.qos.logback.classic.Level.OFF);
  }

  private static ch.qos.logback.classic.Level logback(Level level) {
    return ch.qos.logback.classic.Level.convertAnSLF4JLevel(level);
  }
}
