import java.io.File;
import org.apache.activemq.artemis.core.config.impl.SecurityConfiguration;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.spi.core.security.ActiveMQJAASSecurityManager;
import org.apache.activemq.artemis.spi.core.security.jaas.InVMLoginModule;

/** Runs the broker that the file broker.xml describes. The arguments are the main account and its password. */
public class Launcher {
    public static void main(String[] args) throws Exception {
        SecurityConfiguration accounts = new SecurityConfiguration();
        accounts.addUser(args[0], args[1]);
        accounts.addRole(args[0], "everything");
        accounts.setDefaultUser(args[0]);
        // Each of these has the role of its name.
        for (String name : new String[] {"consumer", "loader"}) {
            accounts.addUser(name, args[1]);
            accounts.addRole(name, name);
        }
        new EmbeddedActiveMQ()
            .setConfigResourcePath(new File("broker.xml").toURI().toString())
            .setSecurityManager(new ActiveMQJAASSecurityManager(InVMLoginModule.class.getName(), accounts))
            .start();
        Thread.currentThread().join();
    }
}
