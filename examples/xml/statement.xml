<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up bank statement in the shape of ISO 20022 camt.053. -->
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">
  <BkToCstmrStmt>
    <GrpHdr><MsgId>STMT-0302</MsgId><CreDtTm>2026-03-02T22:00:00</CreDtTm></GrpHdr>
    <Stmt>
      <Id>2026-042</Id>
      <Acct><Id><IBAN>DE00000000000000000042</IBAN></Id><Ccy>EUR</Ccy></Acct>
      <Ntry>
        <Amt Ccy="EUR">310.40</Amt><CdtDbtInd>CRDT</CdtDbtInd><BookgDt><Dt>2026-03-02</Dt></BookgDt>
        <NtryDtls>
          <TxDtls><Refs><EndToEndId>INV-1001</EndToEndId></Refs><AmtDtls><TxAmt><Amt Ccy="EUR">110.40</Amt></TxAmt></AmtDtls></TxDtls>
          <TxDtls><Refs><EndToEndId>INV-1002</EndToEndId></Refs><AmtDtls><TxAmt><Amt Ccy="EUR">200.00</Amt></TxAmt></AmtDtls></TxDtls>
        </NtryDtls>
      </Ntry>
      <Ntry>
        <Amt Ccy="EUR">12.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><Dt>2026-03-02</Dt></BookgDt>
        <NtryDtls>
          <TxDtls><Refs><EndToEndId>FEE-03</EndToEndId></Refs><AmtDtls><TxAmt><Amt Ccy="EUR">12.00</Amt></TxAmt></AmtDtls></TxDtls>
        </NtryDtls>
      </Ntry>
    </Stmt>
  </BkToCstmrStmt>
</Document>
