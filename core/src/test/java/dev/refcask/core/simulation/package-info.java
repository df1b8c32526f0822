/**
 * Runs the real code of several processes over one store, on one thread, with every delay, fault
 * and crash drawn from a seed. Start at {@link dev.refcask.core.simulation.Simulation}.
 */
package dev.refcask.core.simulation;
