<fix major="4" minor="4">
  <messages>
    <message name="FeeReport" msgtype="U1" msgcat="app">
      <field name="Symbol" required="Y"/>
      <group name="NoFees" required="N">
        <field name="FeeCode" required="Y"/>
        <field name="FeeAmount" required="N"/>
      </group>
      <field name="Desk" required="N"/>
      <field name="NoteLen" required="N"/>
      <field name="Note" required="N"/>
    </message>
  </messages>
  <fields>
    <field number="55" name="Symbol" type="STRING"/>
    <field number="6000" name="NoFees" type="NUMINGROUP"/>
    <field number="6001" name="FeeCode" type="CHAR">
      <value enum="C" description="CLEARING"/>
      <value enum="X" description="EXCHANGE"/>
    </field>
    <field number="6002" name="FeeAmount" type="AMT"/>
    <field number="6003" name="Desk" type="STRING"/>
    <field number="6010" name="Note" type="DATA"/>
    <field number="6020" name="NoteLen" type="LENGTH"/>
  </fields>
</fix>
