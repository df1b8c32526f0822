package dev.refcask.core.simulation;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * A task that can be suspended and resumed on one thread: the continuation beneath a virtual
 * thread. The JDK has no public way to choose which virtual thread runs next, and a continuation
 * that is dropped runs no {@code finally} block, just like a process that is killed.
 */
final class Fiber {
  static final String JVM_OPTION = "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED";

  private static final MethodHandle CREATE;
  private static final MethodHandle RUN;
  private static final MethodHandle YIELD;

  static {
    try {
      Class<?> scopes = Class.forName("jdk.internal.vm.ContinuationScope");
      Class<?> type = Class.forName("jdk.internal.vm.Continuation");
      Object scope = scopes.getConstructor(String.class).newInstance("simulation");
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      CREATE =
          lookup
              .findConstructor(type, methodType(void.class, scopes, Runnable.class))
              .bindTo(scope);
      RUN = lookup.findVirtual(type, "run", methodType(void.class));
      YIELD = lookup.findStatic(type, "yield", methodType(boolean.class, scopes)).bindTo(scope);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the simulation needs " + JVM_OPTION, e);
    }
  }

  private final Object continuation;

  Fiber(Runnable task) {
    try {
      continuation = CREATE.invoke(task);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns when the task suspends or ends. */
  void resume() {
    try {
      RUN.invoke(continuation);
    } catch (AssertionError e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("unexpected " + e, e);
    }
  }

  /** Suspends the fiber that calls it. */
  static void suspend() {
    try {
      YIELD.invoke();
    } catch (Throwable e) {
      throw new AssertionError("cannot suspend; is a lock held?", e);
    }
  }
}
