package io.beamgate.pulsar.snapshot;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an agent tells the server about its broker; docs/reference/protocol.md describes the fields.
 * A change is reported at once.
 */
public record Status(
    String instance,
    String version,
    @Nullable String pulsarVersion,
    String cluster,
    @Nullable String broker,
    @Nullable List<String> liveBrokers,
    boolean authorizes,
    boolean cutOff,
    @Nullable String cutOffUnfinished,
    boolean verifiesTokens,
    boolean proxyHidesTokens,
    Set<String> superUserRoles,
    Set<String> proxyRoles,
    @Nullable String anonymousUserRole,
    String previousProvider,
    List<String> unlistedRoutes) {}
