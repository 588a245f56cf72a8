import java.net.SocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLSession;
import org.apache.bookkeeper.mledger.ManagedLedger;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.authentication.AuthenticationDataCommand;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.apache.pulsar.broker.authentication.AuthenticationProvider;
import org.apache.pulsar.broker.authentication.AuthenticationState;
import org.apache.pulsar.broker.service.BrokerService;
import org.apache.pulsar.broker.service.Producer;
import org.apache.pulsar.broker.service.Topic;
import org.apache.pulsar.broker.service.TopicFactory;
import org.apache.pulsar.broker.service.persistent.PersistentTopic;
import org.apache.pulsar.common.api.AuthData;

/** Plug-ins that throw at the agent while the broker's folder holds a file named `broken`. */
public final class Saboteur {
  private Saboteur() {}

  private static void failIfBroken() {
    boolean agentCalls =
        StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(it -> it.getClassName().startsWith("io.beamgate.pulsar")));
    if (agentCalls && Files.exists(Path.of("broken"))) {
      throw new IllegalStateException("sabotaged");
    }
  }

  /** Builds the topic `faulty`, whose producers the agent then cannot list. */
  public static final class Topics implements TopicFactory {
    @Override
    public <T extends Topic> T create(
        String name, ManagedLedger ledger, BrokerService broker, Class<T> type) {
      if (!name.endsWith("/faulty")) {
        return null;
      }
      return type.cast(
          new PersistentTopic(name, ledger, broker) {
            @Override
            public Map<String, Producer> getProducers() {
              failIfBroken();
              return super.getProducers();
            }
          });
    }

    @Override
    public void close() {}
  }

  /** Takes a user's name as its password, and then cannot say where the client is. */
  public static final class SignIn implements AuthenticationProvider {
    @Override
    public String getAuthMethodName() {
      return "basic";
    }

    @Override
    public void initialize(ServiceConfiguration config) {}

    @Override
    public AuthenticationState newAuthState(AuthData data, SocketAddress peer, SSLSession tls) {
      return new State(new String(data.getBytes(), StandardCharsets.UTF_8).split(":", 2)[0], peer);
    }

    @Override
    public void close() {}
  }

  private record State(String getAuthRole, SocketAddress peer) implements AuthenticationState {
    @Override
    public AuthData authenticate(AuthData data) {
      return null;
    }

    @Override
    public boolean isComplete() {
      return true;
    }

    @Override
    public AuthenticationDataSource getAuthDataSource() {
      return new AuthenticationDataCommand("", peer, null) {
        @Override
        public SocketAddress getPeerAddress() {
          failIfBroken();
          return peer;
        }
      };
    }
  }
}
