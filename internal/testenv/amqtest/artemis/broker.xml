<configuration xmlns="urn:activemq">
  <core xmlns="urn:activemq:core">
    <journal-type>NIO</journal-type>
    <max-disk-usage>-1</max-disk-usage>
    <jmx-management-enabled>false</jmx-management-enabled>
    <acceptors>
      <acceptor name="core">tcp://{{.Broker.OpenWire}}?protocols=CORE</acceptor>
      {{if .Broker.StompTLS}}
      <acceptor name="tls">tcp://{{.Broker.StompTLS}}?protocols=STOMP;sslEnabled=true;keyStorePath={{.Dir}}/keys;keyStorePassword=changeit</acceptor>
      {{end}}
      <acceptor name="stomp">tcp://{{.Broker.Stomp}}?protocols=STOMP</acceptor>
    </acceptors>
    <!-- A consumer may only consume. A loader also has the rights that the manual lists. -->
    <security-settings>
      <security-setting match="#">
        <permission type="createAddress" roles="everything"/>
        <permission type="createDurableQueue" roles="everything"/>
        <permission type="createNonDurableQueue" roles="everything"/>
        <permission type="send" roles="everything"/>
        <permission type="consume" roles="everything,consumer,loader"/>
      </security-setting>
      <security-setting match="activemq.management">
        <permission type="createAddress" roles="everything,loader"/>
        <permission type="manage" roles="everything,loader"/>
      </security-setting>
      <security-setting match="rowchute.replies.#">
        <permission type="createAddress" roles="everything,loader"/>
        <permission type="createNonDurableQueue" roles="everything,loader"/>
        <permission type="deleteNonDurableQueue" roles="everything,loader"/>
        <permission type="send" roles="everything,loader"/>
        <permission type="consume" roles="everything,loader"/>
      </security-setting>
    </security-settings>
    <address-settings>
      <address-setting match="#">
        <dead-letter-address>ActiveMQ.DLQ</dead-letter-address>
        <auto-delete-queues>false</auto-delete-queues>
      </address-setting>
    </address-settings>
    <addresses>
      <address name="ActiveMQ.DLQ"><anycast><queue name="ActiveMQ.DLQ"/></anycast></address>
      <address name="events"><multicast><queue name="events.audit"/></multicast></address>
    </addresses>
  </core>
</configuration>
