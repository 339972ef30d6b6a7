package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.BatchingStage;
import io.hedgerow.planner.internal.model.MessageCosts;
import java.util.stream.Stream;

/**
 * One replica's resources, which work side by side. Times are milliseconds, and rates are the whole cluster's commands
 * in a millisecond. Commands come in batches, and each waits until a resource has done with its whole batch.
 */
final class ReplicaResources {

    /** A resource, and the rate that saturates it. */
    record Limit(String resource, double rate) {}

    /** How many times a replica sends and receives the average command's payload. */
    record Copies(double out, double in) {}

    private final NodeWork messages;
    private final BatchingStage protocol;
    private final BatchingStage disk;
    private final QueueModel queue;
    private final double sending;
    private final double receiving;
    private final double applying;
    private final double keeping;

    /** {@code onItsDisk} counts the replicas that log to its disk, itself included. */
    ReplicaResources(NodeWork messages, Copies copies, int commandBytes, int onItsDisk, Assumptions assumed) {
        MachineCosts costs = assumed.costs();
        double oneCopy = commandBytes * costs.byteNs() / 1e6;
        // Of the keeping, only the history's checksum falls to the protocol thread.
        double copying = (copies.out() + copies.in() + 1) * oneCopy;
        keeping = (MessageCosts.COPIES_TO_KEEP - 1) * oneCopy;
        double onTheWire = assumed.oneMachine() ? 0 : commandBytes * 8.0 / (costs.networkMbitPerS() * 1e3);
        this.messages = messages;
        protocol = new BatchingStage(messages.service(), copying, assumed.commandsPerBatch(commandBytes));
        disk = BatchingStage.unlimited(costs.syncMs(), onItsDisk * (commandBytes / (costs.diskMbPerS() * 1e3)));
        queue = assumed.queue();
        sending = copies.out() * onTheWire;
        receiving = copies.in() * onTheWire;
        applying = costs.commandUs() / 1e3;
    }

    Stream<Limit> limits() {
        return Stream.of(
                new Limit("protocol thread", protocol.capacity()),
                new Limit("apply thread", 1 / applying),
                new Limit("network out", 1 / sending),
                new Limit("network in", 1 / receiving),
                new Limit("disk", disk.capacity()));
    }

    /** The time of all its threads for one batch. */
    double processorTime(double batch) {
        return protocol.perBatch() + batch * (protocol.perCommand() + applying + keeping);
    }

    /** From a write until it is synced. */
    double diskTime(double rate, double batch) {
        return disk.meanTime(rate) + (batch - 1) * disk.perCommand();
    }

    /** What a command that this replica leads spends in its threads and links. */
    double leadingTime(double rate, double batch) {
        return protocolTime(rate, batch)
                + inTurn(rate / batch, batch * sending)
                + inTurn(rate / batch, batch * receiving)
                + inTurn(rate / batch, batch * applying);
    }

    private double protocolTime(double rate, double batch) {
        if (protocol.maxBatch() == 1) {
            NodeWork work = messages.plus(protocol.perCommand());
            return work.meanWait(rate, queue) + work.leading();
        }
        // The stage counts the mean cost of a batch, but leading one costs more than following one.
        return protocol.meanTime(rate) + (batch - 1) * protocol.perCommand() + messages.leading() - messages.service();
    }

    private double inTurn(double rate, double service) {
        return queue.meanWait(rate, service) + service;
    }
}
