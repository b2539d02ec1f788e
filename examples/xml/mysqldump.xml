<?xml version="1.0"?>
<mysqldump xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<database name="shop">
	<table_data name="products">
	<row>
		<field name="sku">KB-104</field>
		<field name="price">49.90</field>
		<field name="retired" xsi:nil="true" />
	</row>
	<row>
		<field name="sku">MS-210</field>
		<field name="price">24.50</field>
		<field name="retired">2026-06-30</field>
	</row>
	</table_data>
	<table_data name="shops">
	<row>
		<field name="id">berlin</field>
	</row>
	</table_data>
</database>
</mysqldump>
