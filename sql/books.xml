<?xml version="1.0" encoding="UTF-8"?>
<library>
  <book id="1">
    <title lang="en">Middlemarch</title>
    <author>George Eliot</author>
    <year>1871</year>
    <price>12.50</price>
  </book>
  <book id="2">
    <title lang="de">Kinder- und Hausmärchen</title>
    <author>Jacob Grimm</author>
    <author>Wilhelm Grimm</author>
    <year>1812</year>
    <price>19.90</price>
  </book>
  <book id="3">
    <title lang="en"><![CDATA[Sense & Sensibility]]></title>
    <author>Jane Austen</author>
    <year>1811</year>
  </book>
</library>
