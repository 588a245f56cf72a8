package io.beamgate.pulsar.cutoff;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.apache.pulsar.broker.service.TransportCnx;
import org.apache.pulsar.common.naming.TopicName;
import org.apache.pulsar.common.policies.data.TopicOperation;
import org.jspecify.annotations.Nullable;

/**
 * An attached producer or consumer, described as Pulsar would when asking to attach it.
 *
 * @param handle Pulsar's object for it, good for its identity only
 * @param disconnect closes it alone, and leaves the others on its connection
 */
record Attachment(
    Object handle,
    TopicName topic,
    TopicOperation operation,
    String role,
    @Nullable AuthenticationDataSource data,
    TransportCnx connection,
    Supplier<CompletableFuture<?>> disconnect) {}
