<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
      http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" dataDirectory="data">
    <destinationPolicy>
      <policyMap><policyEntries><policyEntry queue="policy.>"/></policyEntries></policyMap>
    </destinationPolicy>
    <plugins>
      <simpleAuthenticationPlugin anonymousAccessAllowed="true">
        <users><authenticationUser username="{{.User}}" password="{{.Password}}" groups="users"/></users>
      </simpleAuthenticationPlugin>
    </plugins>
    {{if .Broker.StompTLS}}
    <sslContext><sslContext keyStore="file:{{.Dir}}/keys" keyStorePassword="changeit"/></sslContext>
    {{end}}
    <transportConnectors>
      <transportConnector uri="tcp://{{.Broker.OpenWire}}"/>
      {{if .Broker.StompTLS}}<transportConnector uri="stomp+ssl://{{.Broker.StompTLS}}"/>{{end}}
      <transportConnector uri="stomp://{{.Broker.Stomp}}"/>
    </transportConnectors>
  </broker>
</beans>
