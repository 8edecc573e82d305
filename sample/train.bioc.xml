<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
  <source>Curalink sample</source>
  <date>20261225</date>
  <key>sample.key</key>
  <infon key="synthetic">true</infon>
  <infon key="labels">model-labelled</infon>
  <document>
    <id>S01</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Combined vision and hearing loss after cisplatin treatment.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014786|MESH:D034381</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="9" length="23"/>
        <text>vision and hearing loss</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014786</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="9" length="6"/>
        <location offset="28" length="4"/>
        <text>vision loss</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D034381</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="20" length="12"/>
        <text>hearing loss</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002945</infon>
        <location offset="39" length="9"/>
        <text>cisplatin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>60</offset>
      <text>A 58-year-old man with head and neck cancer received three cycles of cisplatin with radiotherapy. After the second cycle he reported tinnitus and blurred sight. Audiometry confirmed hearing loss at high frequencies, and eye examination suggested optic neuropathy. Serum creatinine stayed normal. Treatment was changed to carboplatin. His sight recovered within two months, but the tinnitus was still present one year later.</text>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006258</infon>
        <location offset="83" length="20"/>
        <text>head and neck cancer</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002945</infon>
        <location offset="129" length="9"/>
        <text>cisplatin</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014012</infon>
        <location offset="193" length="8"/>
        <text>tinnitus</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014786</infon>
        <location offset="206" length="13"/>
        <text>blurred sight</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D034381</infon>
        <location offset="242" length="12"/>
        <text>hearing loss</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009901</infon>
        <location offset="306" length="16"/>
        <text>optic neuropathy</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003404</infon>
        <location offset="330" length="10"/>
        <text>creatinine</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D016190</infon>
        <location offset="381" length="11"/>
        <text>carboplatin</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014012</infon>
        <location offset="441" length="8"/>
        <text>tinnitus</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D014786</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D034381</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D014012</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D009901</infon>
    </relation>
  </document>
  <document>
    <id>S02</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Reversible renal and hepatic failure after paracetamol overdose.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D051437|MESH:D017093</infon>
        <location offset="11" length="25"/>
        <text>renal and hepatic failure</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000082</infon>
        <location offset="43" length="11"/>
        <text>paracetamol</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D062787</infon>
        <location offset="55" length="8"/>
        <text>overdose</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>65</offset>
      <text>A 34-year-old woman presented with vomiting and jaundice two days after taking a large dose of paracetamol. She developed acute kidney injury (AKI) with a steep rise in serum creatinine. She was given intravenous acetylcysteine and needed four sessions of dialysis. The liver damage resolved first, whereas recovery from AKI took almost five weeks. No transplant was required.</text>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014839</infon>
        <location offset="100" length="8"/>
        <text>vomiting</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007565</infon>
        <location offset="113" length="8"/>
        <text>jaundice</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000082</infon>
        <location offset="160" length="11"/>
        <text>paracetamol</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="187" length="19"/>
        <text>acute kidney injury</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="208" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003404</infon>
        <location offset="240" length="10"/>
        <text>creatinine</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000111</infon>
        <location offset="278" length="14"/>
        <text>acetylcysteine</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D056486</infon>
        <location offset="335" length="12"/>
        <text>liver damage</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="386" length="3"/>
        <text>AKI</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000082</infon>
      <infon key="Disease">MESH:D058186</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000082</infon>
      <infon key="Disease">MESH:D017093</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000082</infon>
      <infon key="Disease">MESH:D007565</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000082</infon>
      <infon key="Disease">MESH:D014839</infon>
    </relation>
  </document>
  <document>
    <id>S03</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Choreoathetosis in a child taking phenytoin.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002819|MESH:D001264</infon>
        <location offset="0" length="15"/>
        <text>Choreoathetosis</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D010672</infon>
        <location offset="34" length="9"/>
        <text>phenytoin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>45</offset>
      <text>A nine-year-old boy with epilepsy was admitted with writhing limbs and ataxia ten days after his dose of phenytoin was doubled. He had no fever, and brain imaging was normal. The drug level was twice the upper limit of the target range. The involuntary movements faded after withdrawal. He was discharged on sodium valproate and had no further fits or tremor over six months.</text>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004827</infon>
        <location offset="70" length="8"/>
        <text>epilepsy</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001259</infon>
        <location offset="116" length="6"/>
        <text>ataxia</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D010672</infon>
        <location offset="150" length="9"/>
        <text>phenytoin</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005334</infon>
        <location offset="183" length="5"/>
        <text>fever</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D020820</infon>
        <location offset="286" length="21"/>
        <text>involuntary movements</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014635</infon>
        <location offset="353" length="16"/>
        <text>sodium valproate</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012640</infon>
        <location offset="389" length="4"/>
        <text>fits</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014202</infon>
        <location offset="397" length="6"/>
        <text>tremor</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D010672</infon>
      <infon key="Disease">MESH:D002819</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D010672</infon>
      <infon key="Disease">MESH:D001264</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D010672</infon>
      <infon key="Disease">MESH:D001259</infon>
    </relation>
  </document>
  <document>
    <id>S04</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Mesna protects rats given cyclophosphamide.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D015080</infon>
        <location offset="0" length="5"/>
        <text>Mesna</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003520</infon>
        <location offset="26" length="16"/>
        <text>cyclophosphamide</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>44</offset>
      <text>We compared two ways of preventing hemorrhagic cystitis (HC) in forty rats injected with cyclophosphamide. Animals received mesna, the experimental compound QX-4172 or vehicle. Bladders were weighed and scored after one day. All control animals had haematuria and marked oedema of the bladder wall. Both treatments lowered the severity of HC, but only mesna kept the lining of the bladder intact.</text>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470|MESH:D003556</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="79" length="20"/>
        <text>hemorrhagic cystitis</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="79" length="11"/>
        <text>hemorrhagic</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003556</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="91" length="8"/>
        <text>cystitis</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470|MESH:D003556</infon>
        <location offset="101" length="2"/>
        <text>HC</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003520</infon>
        <location offset="133" length="16"/>
        <text>cyclophosphamide</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D015080</infon>
        <location offset="168" length="5"/>
        <text>mesna</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">-</infon>
        <location offset="201" length="7"/>
        <text>QX-4172</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006417</infon>
        <location offset="293" length="10"/>
        <text>haematuria</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004487</infon>
        <location offset="315" length="6"/>
        <text>oedema</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470|MESH:D003556</infon>
        <location offset="383" length="2"/>
        <text>HC</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D015080</infon>
        <location offset="396" length="5"/>
        <text>mesna</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D003520</infon>
      <infon key="Disease">MESH:D006470</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D003520</infon>
      <infon key="Disease">MESH:D003556</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D003520</infon>
      <infon key="Disease">MESH:D006417</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D003520</infon>
      <infon key="Disease">MESH:D004487</infon>
    </relation>
  </document>
  <document>
    <id>S05</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Muscle pain and weakness with simvastatin and clarithromycin.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D063806|MESH:D018908</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="24"/>
        <text>Muscle pain and weakness</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D063806</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="11"/>
        <text>Muscle pain</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D018908</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="6"/>
        <location offset="16" length="8"/>
        <text>Muscle weakness</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D019821</infon>
        <location offset="30" length="11"/>
        <text>simvastatin</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017291</infon>
        <location offset="46" length="14"/>
        <text>clarithromycin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>62</offset>
      <text>A 71-year-old woman on long-term simvastatin was prescribed clarithromycin for pneumonia. Eight days later she could not climb stairs and passed dark urine. Tests showed rhabdomyolysis and acute kidney injury (AKI). Both drugs were stopped and she received intravenous fluids. The AKI resolved without dialysis, and she walked unaided after three weeks of rehabilitation on the ward.</text>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D019821</infon>
        <location offset="95" length="11"/>
        <text>simvastatin</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017291</infon>
        <location offset="122" length="14"/>
        <text>clarithromycin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011014</infon>
        <location offset="141" length="9"/>
        <text>pneumonia</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012206</infon>
        <location offset="232" length="14"/>
        <text>rhabdomyolysis</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="251" length="19"/>
        <text>acute kidney injury</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="272" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="343" length="3"/>
        <text>AKI</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019821</infon>
      <infon key="Disease">MESH:D063806</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019821</infon>
      <infon key="Disease">MESH:D018908</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019821</infon>
      <infon key="Disease">MESH:D012206</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019821</infon>
      <infon key="Disease">MESH:D058186</infon>
    </relation>
    <relation id="R4">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017291</infon>
      <infon key="Disease">MESH:D063806</infon>
    </relation>
    <relation id="R5">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017291</infon>
      <infon key="Disease">MESH:D018908</infon>
    </relation>
    <relation id="R6">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017291</infon>
      <infon key="Disease">MESH:D012206</infon>
    </relation>
    <relation id="R7">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017291</infon>
      <infon key="Disease">MESH:D058186</infon>
    </relation>
  </document>
  <document>
    <id>S06</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Nerve injury from paclitaxel in breast, ovarian and lung cancer.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017239</infon>
        <location offset="18" length="10"/>
        <text>paclitaxel</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001943|MESH:D010051|MESH:D008175</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="32" length="31"/>
        <text>breast, ovarian and lung cancer</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001943</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="32" length="6"/>
        <location offset="57" length="6"/>
        <text>breast cancer</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010051</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="40" length="7"/>
        <location offset="57" length="6"/>
        <text>ovarian cancer</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D008175</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="52" length="11"/>
        <text>lung cancer</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>65</offset>
      <text>We followed 62 adults (age 59 ± 8 years) treated weekly with paclitaxel. Peripheral neuropathy (PN) developed in 27, usually beginning as pins and needles in the feet. Four had disabling motor and sensory neuropathy. PN was more frequent in patients with diabetes and in those also given carboplatin. Neutropenia was mild and did not delay any cycle of treatment.</text>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017239</infon>
        <location offset="126" length="10"/>
        <text>paclitaxel</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010523</infon>
        <location offset="138" length="21"/>
        <text>Peripheral neuropathy</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010523</infon>
        <location offset="161" length="2"/>
        <text>PN</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010292</infon>
        <location offset="203" length="16"/>
        <text>pins and needles</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010523</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="252" length="28"/>
        <text>motor and sensory neuropathy</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010523</infon>
        <location offset="282" length="2"/>
        <text>PN</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003920</infon>
        <location offset="320" length="8"/>
        <text>diabetes</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D016190</infon>
        <location offset="353" length="11"/>
        <text>carboplatin</text>
      </annotation>
      <annotation id="13">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009503</infon>
        <location offset="366" length="11"/>
        <text>Neutropenia</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017239</infon>
      <infon key="Disease">MESH:D010523</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017239</infon>
      <infon key="Disease">MESH:D010292</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D017239</infon>
      <infon key="Disease">MESH:D009503</infon>
    </relation>
  </document>
  <document>
    <id>S07</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Omeprazole for the prevention of gastric/duodenal ulcers during naproxen therapy.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009853</infon>
        <location offset="0" length="10"/>
        <text>Omeprazole</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013276|MESH:D004381</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="33" length="23"/>
        <text>gastric/duodenal ulcers</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013276</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="33" length="7"/>
        <location offset="50" length="6"/>
        <text>gastric ulcers</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004381</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="41" length="15"/>
        <text>duodenal ulcers</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009288</infon>
        <location offset="64" length="8"/>
        <text>naproxen</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>82</offset>
      <text>Eighty patients taking naproxen for rheumatoid arthritis (RA) were randomly assigned to omeprazole or placebo for twelve weeks. Endoscopy found new lesions in two and eleven patients, respectively. One patient on placebo was admitted with gastrointestinal bleeding and anaemia. Control of RA was similar in the two groups. Mild diarrhoea was the only complaint linked to active treatment.</text>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009288</infon>
        <location offset="105" length="8"/>
        <text>naproxen</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001172</infon>
        <location offset="118" length="20"/>
        <text>rheumatoid arthritis</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001172</infon>
        <location offset="140" length="2"/>
        <text>RA</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009853</infon>
        <location offset="170" length="10"/>
        <text>omeprazole</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006471</infon>
        <location offset="321" length="25"/>
        <text>gastrointestinal bleeding</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D000740</infon>
        <location offset="351" length="7"/>
        <text>anaemia</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001172</infon>
        <location offset="371" length="2"/>
        <text>RA</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003967</infon>
        <location offset="410" length="9"/>
        <text>diarrhoea</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D009288</infon>
      <infon key="Disease">MESH:D013276</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D009288</infon>
      <infon key="Disease">MESH:D004381</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D009288</infon>
      <infon key="Disease">MESH:D006471</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D009853</infon>
      <infon key="Disease">MESH:D003967</infon>
    </relation>
  </document>
  <document>
    <id>S08</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Hypo- and hyperthyroidism in patients on amiodarone.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007037|MESH:D006980</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="25"/>
        <text>Hypo- and hyperthyroidism</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007037</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="4"/>
        <location offset="15" length="10"/>
        <text>Hypo thyroidism</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006980</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="10" length="15"/>
        <text>hyperthyroidism</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000638</infon>
        <location offset="41" length="10"/>
        <text>amiodarone</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>53</offset>
      <text>We reviewed 90 patients who took amiodarone for atrial fibrillation (AF) for at least two years. Thyroid dysfunction appeared in fourteen. Nine complained of tiredness and improved on levothyroxine. The other five had weight loss and a return of AF, and were treated with prednisolone. Hormone levels often changed months before any symptom, which supports testing twice a year.</text>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000638</infon>
        <location offset="86" length="10"/>
        <text>amiodarone</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001281</infon>
        <location offset="101" length="19"/>
        <text>atrial fibrillation</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001281</infon>
        <location offset="122" length="2"/>
        <text>AF</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013959</infon>
        <location offset="150" length="19"/>
        <text>Thyroid dysfunction</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005221</infon>
        <location offset="211" length="9"/>
        <text>tiredness</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D013974</infon>
        <location offset="237" length="13"/>
        <text>levothyroxine</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D015431</infon>
        <location offset="271" length="11"/>
        <text>weight loss</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001281</infon>
        <location offset="299" length="2"/>
        <text>AF</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D011239</infon>
        <location offset="325" length="12"/>
        <text>prednisolone</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000638</infon>
      <infon key="Disease">MESH:D007037</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000638</infon>
      <infon key="Disease">MESH:D006980</infon>
    </relation>
  </document>
  <document>
    <id>S09</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Doxorubicin cardiotoxicity in women treated for ovarian and breast cancer.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004317</infon>
        <location offset="0" length="11"/>
        <text>Doxorubicin</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D066126</infon>
        <location offset="12" length="14"/>
        <text>cardiotoxicity</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010051|MESH:D001943</infon>
        <location offset="48" length="25"/>
        <text>ovarian and breast cancer</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>75</offset>
      <text>Forty-five women had heart scans before and after six cycles of doxorubicin (DOX). The ejection fraction fell in eight, and three developed heart failure with breathlessness and ankle oedema. Risk rose with the total dose of DOX and was highest in hypertensive patients. All three improved on enalapril and were able to complete their planned course of radiotherapy.</text>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004317</infon>
        <location offset="139" length="11"/>
        <text>doxorubicin</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004317</infon>
        <location offset="152" length="3"/>
        <text>DOX</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006333</infon>
        <location offset="215" length="13"/>
        <text>heart failure</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004417</infon>
        <location offset="234" length="14"/>
        <text>breathlessness</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004487</infon>
        <location offset="259" length="6"/>
        <text>oedema</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004317</infon>
        <location offset="300" length="3"/>
        <text>DOX</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006973</infon>
        <location offset="323" length="12"/>
        <text>hypertensive</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004656</infon>
        <location offset="368" length="9"/>
        <text>enalapril</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004317</infon>
      <infon key="Disease">MESH:D066126</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004317</infon>
      <infon key="Disease">MESH:D006333</infon>
    </relation>
  </document>
  <document>
    <id>S10</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Cardiac and respiratory arrest after a bupivacaine nerve block.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006323|MESH:D001049</infon>
        <location offset="0" length="30"/>
        <text>Cardiac and respiratory arrest</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002045</infon>
        <location offset="39" length="11"/>
        <text>bupivacaine</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>64</offset>
      <text>A 46-year-old man received bupivacaine before shoulder surgery. Within a minute he described ringing in the ears and then had two fits, which stopped with midazolam. He became hypotensive, stopped breathing and lost his pulse. Circulation returned after chest compressions, adrenaline and a fat emulsion. He was ventilated with oxygen overnight and left hospital on the fourth day without any deficit.</text>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002045</infon>
        <location offset="91" length="11"/>
        <text>bupivacaine</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014012</infon>
        <location offset="157" length="19"/>
        <text>ringing in the ears</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012640</infon>
        <location offset="194" length="4"/>
        <text>fits</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008874</infon>
        <location offset="219" length="9"/>
        <text>midazolam</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007022</infon>
        <location offset="240" length="11"/>
        <text>hypotensive</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004837</infon>
        <location offset="338" length="10"/>
        <text>adrenaline</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D010100</infon>
        <location offset="392" length="6"/>
        <text>oxygen</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002045</infon>
      <infon key="Disease">MESH:D006323</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002045</infon>
      <infon key="Disease">MESH:D001049</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002045</infon>
      <infon key="Disease">MESH:D014012</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002045</infon>
      <infon key="Disease">MESH:D012640</infon>
    </relation>
    <relation id="R4">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002045</infon>
      <infon key="Disease">MESH:D007022</infon>
    </relation>
  </document>
  <document>
    <id>S11</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Fever, rash and hepatosplenomegaly caused by carbamazepine.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005334</infon>
        <location offset="0" length="5"/>
        <text>Fever</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005076</infon>
        <location offset="7" length="4"/>
        <text>rash</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006529|MESH:D013163</infon>
        <location offset="16" length="18"/>
        <text>hepatosplenomegaly</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002220</infon>
        <location offset="45" length="13"/>
        <text>carbamazepine</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>60</offset>
      <text>A 23-year-old student started carbamazepine (CBZ) for epilepsy. Four weeks later she was febrile, with swollen glands and a widespread skin eruption. Blood tests showed eosinophilia and raised liver enzymes, while cultures were negative. We diagnosed drug hypersensitivity and withdrew CBZ. She recovered during a slowly tapered course of prednisolone and was advised to avoid related drugs.</text>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002220</infon>
        <location offset="90" length="13"/>
        <text>carbamazepine</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002220</infon>
        <location offset="105" length="3"/>
        <text>CBZ</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004827</infon>
        <location offset="114" length="8"/>
        <text>epilepsy</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005334</infon>
        <location offset="149" length="7"/>
        <text>febrile</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004802</infon>
        <location offset="229" length="12"/>
        <text>eosinophilia</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004342</infon>
        <location offset="311" length="21"/>
        <text>drug hypersensitivity</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002220</infon>
        <location offset="346" length="3"/>
        <text>CBZ</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D011239</infon>
        <location offset="399" length="12"/>
        <text>prednisolone</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D005334</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D005076</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D006529</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D013163</infon>
    </relation>
    <relation id="R4">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D004802</infon>
    </relation>
    <relation id="R5">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002220</infon>
      <infon key="Disease">MESH:D004342</infon>
    </relation>
  </document>
  <document>
    <id>S12</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Cholestatic hepatitis following amoxicillin with clavulanate.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002779|MESH:D056486</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="21"/>
        <text>Cholestatic hepatitis</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000658</infon>
        <location offset="32" length="11"/>
        <text>amoxicillin</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D019818</infon>
        <location offset="49" length="11"/>
        <text>clavulanate</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>62</offset>
      <text>A 67-year-old man noticed itching and pale stools three weeks after treatment for pneumonia. On admission he was jaundiced, and his bilirubin was six times the normal limit. He drank no alcohol, and ultrasound showed open bile ducts. Biopsy findings were consistent with drug-related liver damage. The pruritus settled over two months, and he later tolerated amoxicillin given alone.</text>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011537</infon>
        <location offset="88" length="7"/>
        <text>itching</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011014</infon>
        <location offset="144" length="9"/>
        <text>pneumonia</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007565</infon>
        <location offset="175" length="9"/>
        <text>jaundiced</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D001663</infon>
        <location offset="194" length="9"/>
        <text>bilirubin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000431</infon>
        <location offset="248" length="7"/>
        <text>alcohol</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D056486</infon>
        <location offset="346" length="12"/>
        <text>liver damage</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011537</infon>
        <location offset="364" length="8"/>
        <text>pruritus</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000658</infon>
        <location offset="421" length="11"/>
        <text>amoxicillin</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000658</infon>
      <infon key="Disease">MESH:D002779</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000658</infon>
      <infon key="Disease">MESH:D056486</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019818</infon>
      <infon key="Disease">MESH:D002779</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D019818</infon>
      <infon key="Disease">MESH:D056486</infon>
    </relation>
  </document>
  <document>
    <id>S13</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Pulmonary embolism in a young woman taking ethinylestradiol.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011655</infon>
        <location offset="0" length="18"/>
        <text>Pulmonary embolism</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004997</infon>
        <location offset="43" length="16"/>
        <text>ethinylestradiol</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>61</offset>
      <text>A 29-year-old woman developed chest pain and breathlessness four months after starting a pill containing ethinylestradiol. Imaging showed bilateral pulmonary embolism (PE) and deep vein thrombosis of the left calf. She was treated with heparin and then with warfarin for six months. There was no haemorrhage during treatment, and PE had not recurred at her last clinic visit.</text>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002637</infon>
        <location offset="91" length="10"/>
        <text>chest pain</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004417</infon>
        <location offset="106" length="14"/>
        <text>breathlessness</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004997</infon>
        <location offset="166" length="16"/>
        <text>ethinylestradiol</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011655</infon>
        <location offset="209" length="18"/>
        <text>pulmonary embolism</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011655</infon>
        <location offset="229" length="2"/>
        <text>PE</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D020246</infon>
        <location offset="237" length="20"/>
        <text>deep vein thrombosis</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D006493</infon>
        <location offset="297" length="7"/>
        <text>heparin</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014859</infon>
        <location offset="319" length="8"/>
        <text>warfarin</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470</infon>
        <location offset="357" length="11"/>
        <text>haemorrhage</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D011655</infon>
        <location offset="391" length="2"/>
        <text>PE</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004997</infon>
      <infon key="Disease">MESH:D011655</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004997</infon>
      <infon key="Disease">MESH:D020246</infon>
    </relation>
  </document>
  <document>
    <id>S14</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Pleural effusion during dasatinib therapy for leukaemia.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010996</infon>
        <location offset="0" length="16"/>
        <text>Pleural effusion</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000069439</infon>
        <location offset="24" length="9"/>
        <text>dasatinib</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007938</infon>
        <location offset="46" length="9"/>
        <text>leukaemia</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>57</offset>
      <text>Among 38 adults treated with dasatinib, nine developed pleural effusion (PE) after a median of eleven months. Most presented with cough or dyspnoea, and none had heart failure. A short break in treatment together with furosemide cleared the fluid in seven. The two patients with recurrent PE were switched to imatinib and remained in remission.</text>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000069439</infon>
        <location offset="86" length="9"/>
        <text>dasatinib</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010996</infon>
        <location offset="112" length="16"/>
        <text>pleural effusion</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010996</infon>
        <location offset="130" length="2"/>
        <text>PE</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003371</infon>
        <location offset="187" length="5"/>
        <text>cough</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004417</infon>
        <location offset="196" length="8"/>
        <text>dyspnoea</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006333</infon>
        <location offset="219" length="13"/>
        <text>heart failure</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005665</infon>
        <location offset="275" length="10"/>
        <text>furosemide</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010996</infon>
        <location offset="346" length="2"/>
        <text>PE</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000068877</infon>
        <location offset="366" length="8"/>
        <text>imatinib</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D000069439</infon>
      <infon key="Disease">MESH:D010996</infon>
    </relation>
  </document>
  <document>
    <id>S15</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Vitamin E limits liver and kidney injury in rats given methotrexate.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014810</infon>
        <location offset="0" length="9"/>
        <text>Vitamin E</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D056486|MESH:D007674</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="17" length="23"/>
        <text>liver and kidney injury</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D056486</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="17" length="5"/>
        <location offset="34" length="6"/>
        <text>liver injury</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007674</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="27" length="13"/>
        <text>kidney injury</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="55" length="12"/>
        <text>methotrexate</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>69</offset>
      <text>Rats received one injection of methotrexate (MTX) after a week of vitamin E or vehicle. In unprotected animals, MTX raised serum creatinine and urea and depleted tissue glutathione. Pretreatment halved these changes and preserved the structure of both organs. The results suggest that oxidative stress contributes to the nephrotoxicity of this drug, at least at high doses.</text>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="100" length="12"/>
        <text>methotrexate</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="114" length="3"/>
        <text>MTX</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014810</infon>
        <location offset="135" length="9"/>
        <text>vitamin E</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="181" length="3"/>
        <text>MTX</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003404</infon>
        <location offset="198" length="10"/>
        <text>creatinine</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014508</infon>
        <location offset="213" length="4"/>
        <text>urea</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005978</infon>
        <location offset="238" length="11"/>
        <text>glutathione</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007674</infon>
        <location offset="390" length="14"/>
        <text>nephrotoxicity</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D056486</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D007674</infon>
    </relation>
  </document>
  <document>
    <id>S16</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>A new compound delays pilocarpine-induced seizures in mice.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D010862</infon>
        <location offset="22" length="11"/>
        <text>pilocarpine</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012640</infon>
        <location offset="42" length="8"/>
        <text>seizures</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>60</offset>
      <text>Mice were given ZR-2209, diazepam or vehicle thirty minutes before pilocarpine. Status epilepticus (SE) followed in nine of ten controls but in only three of ten animals on the higher dose of ZR-2209. Survivors of SE showed impaired memory in a water maze two weeks later. The compound caused no ataxia at any of the doses tested.</text>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">-</infon>
        <location offset="76" length="7"/>
        <text>ZR-2209</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003975</infon>
        <location offset="85" length="8"/>
        <text>diazepam</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D010862</infon>
        <location offset="127" length="11"/>
        <text>pilocarpine</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013226</infon>
        <location offset="140" length="18"/>
        <text>Status epilepticus</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013226</infon>
        <location offset="160" length="2"/>
        <text>SE</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">-</infon>
        <location offset="252" length="7"/>
        <text>ZR-2209</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013226</infon>
        <location offset="274" length="2"/>
        <text>SE</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D008569</infon>
        <location offset="284" length="15"/>
        <text>impaired memory</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001259</infon>
        <location offset="356" length="6"/>
        <text>ataxia</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D010862</infon>
      <infon key="Disease">MESH:D012640</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D010862</infon>
      <infon key="Disease">MESH:D013226</infon>
    </relation>
  </document>
  <document>
    <id>S17</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Atrial and ventricular fibrillation in digoxin toxicity.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001281|MESH:D014693</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="35"/>
        <text>Atrial and ventricular fibrillation</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001281</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="6"/>
        <location offset="23" length="12"/>
        <text>Atrial fibrillation</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014693</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="11" length="24"/>
        <text>ventricular fibrillation</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004077</infon>
        <location offset="39" length="7"/>
        <text>digoxin</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D064420</infon>
        <location offset="47" length="8"/>
        <text>toxicity</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>57</offset>
      <text>An 82-year-old woman with heart failure took digoxin and furosemide. After a week of diarrhoea she was admitted with nausea and confusion. She had severe hypokalaemia, and her rhythm deteriorated twice during the first night, requiring electrical shocks. Antibody fragments and intravenous potassium restored a stable rhythm. She went home ten days later on a simpler regimen.</text>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006333</infon>
        <location offset="83" length="13"/>
        <text>heart failure</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004077</infon>
        <location offset="102" length="7"/>
        <text>digoxin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005665</infon>
        <location offset="114" length="10"/>
        <text>furosemide</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003967</infon>
        <location offset="142" length="9"/>
        <text>diarrhoea</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009325</infon>
        <location offset="174" length="6"/>
        <text>nausea</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003221</infon>
        <location offset="185" length="9"/>
        <text>confusion</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007008</infon>
        <location offset="211" length="12"/>
        <text>hypokalaemia</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D011188</infon>
        <location offset="347" length="9"/>
        <text>potassium</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004077</infon>
      <infon key="Disease">MESH:D001281</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D004077</infon>
      <infon key="Disease">MESH:D014693</infon>
    </relation>
  </document>
  <document>
    <id>S18</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Haloperidol-induced catalepsy and its reversal in rats.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D006220</infon>
        <location offset="0" length="11"/>
        <text>Haloperidol</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002375</infon>
        <location offset="20" length="9"/>
        <text>catalepsy</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>56</offset>
      <text>Drugs used to treat schizophrenia often cause parkinsonism. We measured catalepsy with a bar test in rats given haloperidol (HAL) or clozapine. Only HAL produced lasting immobility and rigidity. Amantadine shortened the response in proportion to its dose, whereas the β-blocker propranolol had little effect. Neither drug changed spontaneous activity when it was given alone to control animals.</text>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012559</infon>
        <location offset="76" length="13"/>
        <text>schizophrenia</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D020734</infon>
        <location offset="102" length="12"/>
        <text>parkinsonism</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002375</infon>
        <location offset="128" length="9"/>
        <text>catalepsy</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D006220</infon>
        <location offset="168" length="11"/>
        <text>haloperidol</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D006220</infon>
        <location offset="181" length="3"/>
        <text>HAL</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003024</infon>
        <location offset="189" length="9"/>
        <text>clozapine</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D006220</infon>
        <location offset="205" length="3"/>
        <text>HAL</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009127</infon>
        <location offset="241" length="8"/>
        <text>rigidity</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D000547</infon>
        <location offset="251" length="10"/>
        <text>Amantadine</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D011433</infon>
        <location offset="334" length="11"/>
        <text>propranolol</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D006220</infon>
      <infon key="Disease">MESH:D002375</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D006220</infon>
      <infon key="Disease">MESH:D009127</infon>
    </relation>
  </document>
  <document>
    <id>S19</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Nephrotoxicity of once-daily gentamicin in older adults.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007674</infon>
        <location offset="0" length="14"/>
        <text>Nephrotoxicity</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005839</infon>
        <location offset="29" length="10"/>
        <text>gentamicin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>57</offset>
      <text>Seventy patients with sepsis received gentamicin either once or three times a day. Acute kidney injury (AKI) occurred in four and nine patients, respectively. Those who were hypotensive on admission or also received vancomycin had the highest risk of AKI. Serum creatinine returned to baseline in all survivors. One patient in each group had hearing loss at follow-up.</text>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D018805</infon>
        <location offset="79" length="6"/>
        <text>sepsis</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005839</infon>
        <location offset="95" length="10"/>
        <text>gentamicin</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="140" length="19"/>
        <text>Acute kidney injury</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="161" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007022</infon>
        <location offset="231" length="11"/>
        <text>hypotensive</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014640</infon>
        <location offset="273" length="10"/>
        <text>vancomycin</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="308" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003404</infon>
        <location offset="319" length="10"/>
        <text>creatinine</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D034381</infon>
        <location offset="399" length="12"/>
        <text>hearing loss</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D005839</infon>
      <infon key="Disease">MESH:D058186</infon>
    </relation>
  </document>
  <document>
    <id>S20</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Methadone and torsades de pointes in a patient with chronic pain.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008691</infon>
        <location offset="0" length="9"/>
        <text>Methadone</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D016171</infon>
        <location offset="14" length="19"/>
        <text>torsades de pointes</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D010146</infon>
        <location offset="60" length="4"/>
        <text>pain</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>66</offset>
      <text>A 52-year-old man on high-dose methadone had two blackouts shortly after starting erythromycin. The electrocardiogram showed QT prolongation and short runs of ventricular tachycardia. He also had mild hypokalaemia. The arrhythmia stopped after an infusion of magnesium sulphate. His tracing became normal within a week of changing to morphine, and he has remained well since then.</text>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008691</infon>
        <location offset="97" length="9"/>
        <text>methadone</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013575</infon>
        <location offset="115" length="9"/>
        <text>blackouts</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D004917</infon>
        <location offset="148" length="12"/>
        <text>erythromycin</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D008133</infon>
        <location offset="191" length="15"/>
        <text>QT prolongation</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D017180</infon>
        <location offset="225" length="23"/>
        <text>ventricular tachycardia</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007008</infon>
        <location offset="267" length="12"/>
        <text>hypokalaemia</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001145</infon>
        <location offset="285" length="10"/>
        <text>arrhythmia</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008278</infon>
        <location offset="325" length="18"/>
        <text>magnesium sulphate</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009020</infon>
        <location offset="400" length="8"/>
        <text>morphine</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008691</infon>
      <infon key="Disease">MESH:D016171</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008691</infon>
      <infon key="Disease">MESH:D008133</infon>
    </relation>
  </document>
  <document>
    <id>S21</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Bradycardia from combined verapamil and metoprolol.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <location offset="0" length="11"/>
        <text>Bradycardia</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <location offset="26" length="9"/>
        <text>verapamil</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <location offset="40" length="10"/>
        <text>metoprolol</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>52</offset>
      <text>A 76-year-old man with hypertension described several funny turns after verapamil was added to his usual metoprolol. In the clinic he was hypotensive, with a pulse of 36 beats a minute. Atropine had only a brief effect, but his heart rate rose after intravenous calcium. Both drugs were replaced by losartan, and the bradycardia did not return.</text>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <location offset="75" length="12"/>
        <text>hypertension</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <location offset="106" length="11"/>
        <text>funny turns</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <location offset="124" length="9"/>
        <text>verapamil</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <location offset="157" length="10"/>
        <text>metoprolol</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <location offset="190" length="11"/>
        <text>hypotensive</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <location offset="238" length="8"/>
        <text>Atropine</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <location offset="314" length="7"/>
        <text>calcium</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <location offset="351" length="8"/>
        <text>losartan</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <location offset="369" length="11"/>
        <text>bradycardia</text>
      </annotation>
    </passage>
  </document>
  <document>
    <id>S22</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Hyponatraemia in an older woman taking sertraline.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <location offset="0" length="13"/>
        <text>Hyponatraemia</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <location offset="39" length="10"/>
        <text>sertraline</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>51</offset>
      <text>An 80-year-old woman was prescribed sertraline for depression. Two weeks later her family reported funny turns, tiredness and increasing confusion. She also took hydrochlorothiazide for high blood pressure. Her serum sodium was 118 mmol/L, and she had one seizure in the emergency department. She recovered fully after both drugs were withdrawn and her fluid intake was restricted.</text>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <location offset="87" length="10"/>
        <text>sertraline</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <location offset="102" length="10"/>
        <text>depression</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <location offset="150" length="11"/>
        <text>funny turns</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <location offset="163" length="9"/>
        <text>tiredness</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <location offset="188" length="9"/>
        <text>confusion</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <location offset="213" length="19"/>
        <text>hydrochlorothiazide</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <location offset="237" length="19"/>
        <text>high blood pressure</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <location offset="268" length="6"/>
        <text>sodium</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <location offset="307" length="7"/>
        <text>seizure</text>
      </annotation>
    </passage>
  </document>
  <document>
    <id>S23</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Vision loss during ethambutol treatment of tuberculosis.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <location offset="0" length="11"/>
        <text>Vision loss</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <location offset="19" length="10"/>
        <text>ethambutol</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <location offset="43" length="12"/>
        <text>tuberculosis</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>57</offset>
      <text>A 63-year-old man with chronic kidney disease (CKD) received isoniazid, rifampicin and ethambutol. In the fourth month he noticed blurred sight and difficulty telling red from green. Examination showed bilateral optic neuropathy. The dose had not been adjusted for his CKD. His sight improved slowly after the drug was stopped, although reading small print remained difficult.</text>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <location offset="80" length="22"/>
        <text>chronic kidney disease</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <location offset="104" length="3"/>
        <text>CKD</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <location offset="118" length="9"/>
        <text>isoniazid</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <location offset="129" length="10"/>
        <text>rifampicin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <location offset="144" length="10"/>
        <text>ethambutol</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <location offset="187" length="13"/>
        <text>blurred sight</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <location offset="269" length="16"/>
        <text>optic neuropathy</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <location offset="326" length="3"/>
        <text>CKD</text>
      </annotation>
    </passage>
  </document>
  <document>
    <id>S24</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Ondansetron for nausea caused by cisplatin.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <location offset="0" length="11"/>
        <text>Ondansetron</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <location offset="16" length="6"/>
        <text>nausea</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <location offset="33" length="9"/>
        <text>cisplatin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>44</offset>
      <text>Fifty patients with lung cancer received ondansetron or metoclopramide before their first dose of cisplatin. Vomiting was prevented in eighteen and ten patients, respectively. Headache and constipation were more common in the first group, whereas diarrhoea and one episode of dystonia occurred in the second. Most patients in the first group asked for the same treatment at their next cycle.</text>
      <annotation id="3">
        <infon key="type">Disease</infon>
        <location offset="64" length="11"/>
        <text>lung cancer</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <location offset="85" length="11"/>
        <text>ondansetron</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <location offset="100" length="14"/>
        <text>metoclopramide</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <location offset="142" length="9"/>
        <text>cisplatin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <location offset="153" length="8"/>
        <text>Vomiting</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <location offset="220" length="8"/>
        <text>Headache</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <location offset="233" length="12"/>
        <text>constipation</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <location offset="291" length="9"/>
        <text>diarrhoea</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <location offset="320" length="8"/>
        <text>dystonia</text>
      </annotation>
    </passage>
  </document>
</collection>
