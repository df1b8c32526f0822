package dev.refcask.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects what this process logs, until it is closed. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final List<String> problems = new CopyOnWriteArrayList<>();

  public Logs() {
    start();
    root.addAppender(this);
  }

  /** Each warning and error, with its fields. */
  public List<String> problems() {
    return List.copyOf(problems);
  }

  @Override
  protected void append(ILoggingEvent event) {
    if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
      problems.add(event + " " + event.getKeyValuePairs() + " " + event.getMDCPropertyMap());
    }
  }

  @Override
  public void close() {
    root.detachAppender(this);
  }
}
