package io.beamgate.pulsar.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.util.Base64URL;
import io.beamgate.pulsar.link.AgentToken;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Signs snapshots as a server does, and as it never would. */
public final class Signer {
  final KeyPair root = newKey();
  final KeyPair key = newKey();

  public AgentToken token(String serviceId) {
    try {
      return new AgentToken("secret", jwk(root).computeThumbprint().toString(), serviceId);
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * A snapshot of the service {@code s1} before it is signed: the head's fields, then a line for
   * each part. Only {@code topic.PRODUCE} is known, and only the subject {@code group:staff}.
   */
  public static String payload(long revision, long issuedAt, String policies) {
    return """
    "format":1,"service":"pulsar","serviceId":"s1","type":"pulsar","revision":%d,"issuedAt":%d
    {"rules":{"mode":"enforce","tenantModes":{},"revocations":[],"systemTopics":[],\
    "operations":{"cluster.SUPERUSER":{"on":"own-cluster","needs":1024,"reach":"named"},\
    "namespace.GET_TOPICS":{"on":"namespace","needs":2,"reach":"anything-inside"},\
    "topic.PRODUCE":{"on":"topic","needs":2,"reach":"named"}}}}
    {"subjects":[{"name":"group:staff","users":["alice"]}]}
    {"policies":[%s]}"""
        .formatted(revision, issuedAt, policies);
  }

  public byte[] snapshot(String payload) {
    return snapshot(payload, certificate(root, key, 1), key);
  }

  byte[] snapshot(String payload, String certificate, KeyPair signer) {
    String header =
        "{\"alg\":\"EdDSA\",\"typ\":\"beamgate-snapshot\",\"root\":%s,\"certificate\":\"%s\"}"
            .formatted(jwk(root).toJSONString(), certificate);
    List<String> lines = new ArrayList<>(payload.lines().toList());
    String digests = lines.stream().skip(1).map(Signer::digest).collect(joining("\",\""));
    lines.set(0, sign(header, "{%s,\"parts\":[\"%s\"]}".formatted(lines.get(0), digests), signer));
    return String.join("\n", lines).getBytes(UTF_8);
  }

  static String certificate(KeyPair authority, KeyPair subject, long certifiedAt) {
    return sign(
        "{\"alg\":\"EdDSA\",\"typ\":\"beamgate-key\"}",
        "{\"key\":%s,\"certifiedAt\":%d}".formatted(jwk(subject).toJSONString(), certifiedAt),
        authority);
  }

  static KeyPair newKey() {
    try {
      return KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String digest(String line) {
    return Base64URL.encode(Hashing.sha256().hashString(line, UTF_8).asBytes()).toString();
  }

  private static String sign(String header, String payload, KeyPair signer) {
    String input = Base64URL.encode(header) + "." + Base64URL.encode(payload);
    try {
      var signature = Signature.getInstance("Ed25519");
      signature.initSign(signer.getPrivate());
      signature.update(input.getBytes(UTF_8));
      return input + "." + Base64URL.encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static OctetKeyPair jwk(KeyPair pair) {
    byte[] info = pair.getPublic().getEncoded();
    var x = Base64URL.encode(Arrays.copyOfRange(info, info.length - 32, info.length));
    return new OctetKeyPair.Builder(Curve.Ed25519, x).build();
  }
}
