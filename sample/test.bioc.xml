<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
  <source>Curalink sample</source>
  <date>20261225</date>
  <key>sample.key</key>
  <infon key="synthetic">true</infon>
  <infon key="labels">model-labelled</infon>
  <document>
    <id>S25</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Renal and hepatic failure after high-dose methotrexate.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D051437|MESH:D017093</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="25"/>
        <text>Renal and hepatic failure</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D051437</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="5"/>
        <location offset="18" length="7"/>
        <text>Renal failure</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D017093</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="10" length="15"/>
        <text>hepatic failure</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="42" length="12"/>
        <text>methotrexate</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>56</offset>
      <text>A 61-year-old man with lymphoma received methotrexate (MTX) while taking ibuprofen. Clearance of MTX was delayed, his creatinine tripled and he became jaundiced. Painful mouth sores and anaemia followed in the second week. He was treated with fluids and prolonged folinic acid rescue. Both organs recovered within a month, and chemotherapy was resumed with different drugs.</text>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D008223</infon>
        <location offset="79" length="8"/>
        <text>lymphoma</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="97" length="12"/>
        <text>methotrexate</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="111" length="3"/>
        <text>MTX</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D007052</infon>
        <location offset="129" length="9"/>
        <text>ibuprofen</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008727</infon>
        <location offset="153" length="3"/>
        <text>MTX</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D003404</infon>
        <location offset="174" length="10"/>
        <text>creatinine</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007565</infon>
        <location offset="207" length="9"/>
        <text>jaundiced</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013280</infon>
        <location offset="226" length="11"/>
        <text>mouth sores</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D000740</infon>
        <location offset="242" length="7"/>
        <text>anaemia</text>
      </annotation>
      <annotation id="13">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002955</infon>
        <location offset="320" length="12"/>
        <text>folinic acid</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D051437</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D017093</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D007565</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D013280</infon>
    </relation>
    <relation id="R4">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008727</infon>
      <infon key="Disease">MESH:D000740</infon>
    </relation>
  </document>
  <document>
    <id>S26</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Hypo- and hyperglycemia in patients given ciprofloxacin.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007003|MESH:D006943</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="23"/>
        <text>Hypo- and hyperglycemia</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007003</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="4"/>
        <location offset="15" length="8"/>
        <text>Hypo glycemia</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006943</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="10" length="13"/>
        <text>hyperglycemia</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002939</infon>
        <location offset="42" length="13"/>
        <text>ciprofloxacin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>57</offset>
      <text>We monitored blood glucose in 54 inpatients with type 2 diabetes who received ciprofloxacin. Five had very low readings, all while taking glibenclamide, and one of them had fits. Seven had high readings, most often during treatment with prednisolone. Poor kidney function increased the risk of either event. No episode was recorded among patients who were managed with metformin alone.</text>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005947</infon>
        <location offset="76" length="7"/>
        <text>glucose</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003924</infon>
        <location offset="106" length="15"/>
        <text>type 2 diabetes</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002939</infon>
        <location offset="135" length="13"/>
        <text>ciprofloxacin</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005905</infon>
        <location offset="195" length="13"/>
        <text>glibenclamide</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D012640</infon>
        <location offset="230" length="4"/>
        <text>fits</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D011239</infon>
        <location offset="294" length="12"/>
        <text>prednisolone</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D051437</infon>
        <location offset="308" length="20"/>
        <text>Poor kidney function</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008687</infon>
        <location offset="426" length="9"/>
        <text>metformin</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002939</infon>
      <infon key="Disease">MESH:D007003</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002939</infon>
      <infon key="Disease">MESH:D006943</infon>
    </relation>
  </document>
  <document>
    <id>S27</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Cisplatin nephrotoxicity is reduced by a new antioxidant in mice.</text>
      <annotation id="0">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002945</infon>
        <location offset="0" length="9"/>
        <text>Cisplatin</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007674</infon>
        <location offset="10" length="14"/>
        <text>nephrotoxicity</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>66</offset>
      <text>Mice were given cisplatin with or without LV-8035 for five days. Untreated animals developed acute kidney injury (AKI), with serum urea of 41 ± 6 mmol/L and marked weight loss. The compound preserved renal glutathione and halved the frequency of AKI. It did not prevent hearing loss, and it did not weaken the effect of chemotherapy on implanted tumours.</text>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D002945</infon>
        <location offset="82" length="9"/>
        <text>cisplatin</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">-</infon>
        <location offset="108" length="7"/>
        <text>LV-8035</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="159" length="19"/>
        <text>acute kidney injury</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="180" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014508</infon>
        <location offset="197" length="4"/>
        <text>urea</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D015431</infon>
        <location offset="230" length="11"/>
        <text>weight loss</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005978</infon>
        <location offset="272" length="11"/>
        <text>glutathione</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D058186</infon>
        <location offset="312" length="3"/>
        <text>AKI</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D034381</infon>
        <location offset="336" length="12"/>
        <text>hearing loss</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009369</infon>
        <location offset="412" length="7"/>
        <text>tumours</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D058186</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D015431</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D002945</infon>
      <infon key="Disease">MESH:D034381</infon>
    </relation>
  </document>
  <document>
    <id>S28</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Gastric and duodenal ulcers in older users of aspirin.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013276|MESH:D004381</infon>
        <infon key="CompositeRole">CompositeMention</infon>
        <location offset="0" length="27"/>
        <text>Gastric and duodenal ulcers</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013276</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="0" length="7"/>
        <location offset="21" length="6"/>
        <text>Gastric ulcers</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004381</infon>
        <infon key="CompositeRole">IndividualMention</infon>
        <location offset="12" length="15"/>
        <text>duodenal ulcers</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D001241</infon>
        <location offset="46" length="7"/>
        <text>aspirin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>55</offset>
      <text>Endoscopy was offered to 48 patients taking aspirin after myocardial infarction (MI) or stroke. Seven had lesions, although only two reported stomach ache. Anaemia was the most useful warning sign. One patient who also took warfarin needed a transfusion for haemorrhage. All lesions healed with omeprazole, and nobody had a further MI during the following year.</text>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D001241</infon>
        <location offset="99" length="7"/>
        <text>aspirin</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009203</infon>
        <location offset="113" length="21"/>
        <text>myocardial infarction</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009203</infon>
        <location offset="136" length="2"/>
        <text>MI</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D020521</infon>
        <location offset="143" length="6"/>
        <text>stroke</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D015746</infon>
        <location offset="197" length="12"/>
        <text>stomach ache</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D000740</infon>
        <location offset="211" length="7"/>
        <text>Anaemia</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D014859</infon>
        <location offset="279" length="8"/>
        <text>warfarin</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006470</infon>
        <location offset="313" length="11"/>
        <text>haemorrhage</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D009853</infon>
        <location offset="350" length="10"/>
        <text>omeprazole</text>
      </annotation>
      <annotation id="13">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009203</infon>
        <location offset="387" length="2"/>
        <text>MI</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D001241</infon>
      <infon key="Disease">MESH:D013276</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D001241</infon>
      <infon key="Disease">MESH:D004381</infon>
    </relation>
  </document>
  <document>
    <id>S29</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Delirium and tremor from lithium after the addition of lisinopril.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003693</infon>
        <location offset="0" length="8"/>
        <text>Delirium</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D014202</infon>
        <location offset="13" length="6"/>
        <text>tremor</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008094</infon>
        <location offset="25" length="7"/>
        <text>lithium</text>
      </annotation>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017706</infon>
        <location offset="55" length="10"/>
        <text>lisinopril</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>67</offset>
      <text>A 69-year-old woman with bipolar disorder had been stable on lithium for twelve years. Three weeks after starting lisinopril for hypertension, she developed diarrhoea, an unsteady gait and confusion. Her drug level had doubled, and she was mildly hypotensive. The signs of neurotoxicity cleared after two sessions of dialysis, and treatment was restarted at a lower dose.</text>
      <annotation id="4">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001714</infon>
        <location offset="92" length="16"/>
        <text>bipolar disorder</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D008094</infon>
        <location offset="128" length="7"/>
        <text>lithium</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D017706</infon>
        <location offset="181" length="10"/>
        <text>lisinopril</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006973</infon>
        <location offset="196" length="12"/>
        <text>hypertension</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003967</infon>
        <location offset="224" length="9"/>
        <text>diarrhoea</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D001259</infon>
        <location offset="238" length="13"/>
        <text>unsteady gait</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D003221</infon>
        <location offset="256" length="9"/>
        <text>confusion</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D007022</infon>
        <location offset="314" length="11"/>
        <text>hypotensive</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D020258</infon>
        <location offset="340" length="13"/>
        <text>neurotoxicity</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008094</infon>
      <infon key="Disease">MESH:D003693</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008094</infon>
      <infon key="Disease">MESH:D014202</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D008094</infon>
      <infon key="Disease">MESH:D020258</infon>
    </relation>
  </document>
  <document>
    <id>S30</id>
    <infon key="synthetic">true</infon>
    <infon key="labels">model-labelled</infon>
    <passage>
      <infon key="type">title</infon>
      <offset>0</offset>
      <text>Head and neck cancer treated with fluorouracil and carboplatin: a pilot trial.</text>
      <annotation id="0">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D006258</infon>
        <location offset="0" length="20"/>
        <text>Head and neck cancer</text>
      </annotation>
      <annotation id="1">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005472</infon>
        <location offset="34" length="12"/>
        <text>fluorouracil</text>
      </annotation>
      <annotation id="2">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D016190</infon>
        <location offset="51" length="11"/>
        <text>carboplatin</text>
      </annotation>
    </passage>
    <passage>
      <infon key="type">abstract</infon>
      <offset>79</offset>
      <text>Twenty-two patients received fluorouracil (5-FU) and carboplatin every three weeks. Oral mucositis and tiredness were the most common complaints. Five patients had neutropenia, and two had low platelet counts. One man developed chest pain and breathlessness during his first infusion of 5-FU and left the study. Twelve of the remaining patients had responded by the end of the third cycle.</text>
      <annotation id="3">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005472</infon>
        <location offset="108" length="12"/>
        <text>fluorouracil</text>
      </annotation>
      <annotation id="4">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005472</infon>
        <location offset="122" length="4"/>
        <text>5-FU</text>
      </annotation>
      <annotation id="5">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D016190</infon>
        <location offset="132" length="11"/>
        <text>carboplatin</text>
      </annotation>
      <annotation id="6">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013280</infon>
        <location offset="163" length="14"/>
        <text>Oral mucositis</text>
      </annotation>
      <annotation id="7">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D005221</infon>
        <location offset="182" length="9"/>
        <text>tiredness</text>
      </annotation>
      <annotation id="8">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D009503</infon>
        <location offset="243" length="11"/>
        <text>neutropenia</text>
      </annotation>
      <annotation id="9">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D013921</infon>
        <location offset="268" length="19"/>
        <text>low platelet counts</text>
      </annotation>
      <annotation id="10">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D002637</infon>
        <location offset="307" length="10"/>
        <text>chest pain</text>
      </annotation>
      <annotation id="11">
        <infon key="type">Disease</infon>
        <infon key="identifier">MESH:D004417</infon>
        <location offset="322" length="14"/>
        <text>breathlessness</text>
      </annotation>
      <annotation id="12">
        <infon key="type">Chemical</infon>
        <infon key="identifier">MESH:D005472</infon>
        <location offset="366" length="4"/>
        <text>5-FU</text>
      </annotation>
    </passage>
    <relation id="R0">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D005472</infon>
      <infon key="Disease">MESH:D013280</infon>
    </relation>
    <relation id="R1">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D005472</infon>
      <infon key="Disease">MESH:D009503</infon>
    </relation>
    <relation id="R2">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D005472</infon>
      <infon key="Disease">MESH:D013921</infon>
    </relation>
    <relation id="R3">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D005472</infon>
      <infon key="Disease">MESH:D002637</infon>
    </relation>
    <relation id="R4">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D016190</infon>
      <infon key="Disease">MESH:D013280</infon>
    </relation>
    <relation id="R5">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D016190</infon>
      <infon key="Disease">MESH:D009503</infon>
    </relation>
    <relation id="R6">
      <infon key="relation">CID</infon>
      <infon key="Chemical">MESH:D016190</infon>
      <infon key="Disease">MESH:D013921</infon>
    </relation>
  </document>
</collection>
