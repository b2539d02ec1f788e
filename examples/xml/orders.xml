<?xml version="1.0" encoding="UTF-8"?>
<export>
  <shop id="berlin">
    <opened>2019-04-01</opened>
    <order id="1001" status="shipped">
      <placed>2026-03-02T09:15:00+01:00</placed>
      <customer>
        <name>Example &amp; Sons</name>
        <zip>01067</zip>
      </customer>
      <line sku="KB-104"><quantity>2</quantity><price currency="EUR">49.90</price></line>
      <line sku="MS-210"><quantity>1</quantity><price currency="EUR">24.50</price><discount>2.45</discount></line>
      <total>121.85</total>
    </order>
    <order id="1002" status="open">
      <placed>2026-03-02T11:40:12+01:00</placed>
      <customer>
        <name>Café Beispiel</name>
        <zip>10115</zip>
      </customer>
      <line sku="LP-330"><quantity>1</quantity><price currency="EUR">899.00</price></line>
      <note><![CDATA[Ring twice | leave at <door 3>]]></note>
      <total>899.00</total>
    </order>
    <order id="1003" status="paid">
      <placed>2026-03-03T16:05:45+01:00</placed>
      <customer>
        <name>Sample Studio</name>
        <zip>80331</zip>
      </customer>
      <line sku="MN-270"><quantity>3</quantity><price currency="EUR">219.00</price></line>
      <total>657.00</total>
    </order>
  </shop>
</export>
