"""The words that software and its documents use most. A person's password is seldom made of these alone."""

from __future__ import annotations

from . import vocabulary

# About the thousand most widespread in a hundred public repositories, less those that `vocabulary` has.
_WIDESPREAD = b"""
able about above absolute accept accepted accepts accounts across action actions active actually add added adding
addition additional addresses adds admin advanced against agent alias align all allow allowed allowing allows along
already also alt amount annotations another any anything app appear append applicable application applications applied
applies apply appropriate archive argument arguments around assert assign assigned associated assume async attached
attempt attribute attributes authentication author authorization authors automatic automatically available avoid await
back backend background bad bar based bash basic batch because before begin behavior being below best better between bin
binary bind bit blob block blocks both bottom box branch break browser bug build builder building builds built button
byte cache call called calling calls cancel cannot card case cases catch category cause center certain chain change
changes channel check checked checking checkout checks child choose claim classes clean clear cli click clients clone
close closed cloud collect collection collections color com commands comment comments common compare compatibility
compatible compile complete completed component components compute condition conditions configuration configurations
configure configured connect connected connection connections consider considered consistent console const constants
construct constructor contact contain container containing contains contents continue control convert copy copyright
core correctly corresponding cost could cover coverage cpu created creates creating creation cross curl currently custom
day days debug decode def defaults define defined defines definition definitions delay delete deleted dependencies
dependency depending depends deprecated depth derived desc describe destination detail detailed details detect determine
dev developer developers device dict did diff different direct direction directly directory disable display dist
distributed distribution div doc docs document documentation done double down download drop due duplicate duration
during dynamic each easy echo edit effect either element elements elif else enable encode encoding end endpoints ends
engine enough ensure entire entity entries enum environment equal equals equivalent errors etc even event events every
everything exact exactly example examples exceeded except exception exceptions exclude exec execute executed execution
exist existing exists exit expand expect explicit explicitly export express expression ext extend extended extends
extension extensions external extra extract factory fail fails failure fallback feature features fee fetch few fill
filter filters final finally find first fix fixed flag flags float flow folder follow following font foo force formats
formatted forward found framework free full fully functionality functions further future general generate generated
generation generator generic gets getting git give global good got granted greater group groups guide handle handled
handles handling hard having head headers height help helpers here high higher history home hours how however http https
hub identifier identity ignore ignored images img immediately implement implementation implemented implements implied
import important included includes including indicates individual info information init initial initialize inline inner
inputs insert inside install installation installed instance instances instead instructions integration intended
interface internal interval into iso issue issues items itself job jobs join just keep know known labels lambda lang
language large last later latest layer layout leave left legacy less let level lib library license like limited limits
line lines links linux lists live loaded loading local localhost lock log logger logging logic logs long longer look
lookup loop low lower mac machine made main major makes making manage managed management manual manually many mapping
mark markdown matches matching math max maximum means media medium member members memory merge messages meta metadata
methods might min minimal minimum mock mod models modified modify modules more most move much multi multiple named
native necessary need needed needs negative nested net network next nodes non normal note notes nothing notice
notification notify now num numbers numeric objects obtain off offset once one ones open operation operations operator
opt option optionally order org origin original otherwise our out output outputs outside over overflow override
overrides overview own owner package packages padding pages pair pairs parameter parameters parent parsed parser parsing
part partial particular parts party passing patch paths payload pending per perform performance period permission
permissions place plan platform plugin plus png point pointer points pool pop position positive possible post pre
preferred prepare prevent previous previously print priority private problem process processed processing product
profile progress projects properly properties property protocol provide provides providing proxy publish pull purpose
purposes push put python query queue quick raise raises random range rate rather reached readable reader reading readme
ready real reason receive received recent recommended record records redirect reduce refer reference references register
registered registry regular related relative release relevant remaining remote remove removes replace repo report
reports repository representation representing represents requested requests require requirements requires reset resolve
resolved resource resources responses rest resulting results retrieve retry return returned returning returns reverse
right rights role root round run running runs runtime safe sample save scale schedule scheme script scripts sdk search
second section security select selected selection send sending sends sent separate sequence servers services sets
setting setup several share shared shell short show shown shows side sign signed similar simple since single site skip
slice small software some something sort sorted sources space span special specific specified specify split src stable
stack standard start started starting starts static stats status step steps still stop storage strategy stream strict
strings strip struct structure style sub subject submit subscription successful successfully such sum summary support
supported supports sure svg switch symbol sync syntax sys system systems tab table tag tags take takes target task tasks
team temporary term terminal terms test testing tests their them then there these they things third those thread three
threshold through throw times timestamp tool tools top total trace track tracking trailing transaction transfer
transform transport tree trigger trim try tuple two txt typing uint under underlying unexpected union unique unit unix
unless unsupported until updated updates updating upgrade upload upper useful users uses using usually utc utf valid
validate validation values variable variables various verification verify versions very via view visible void wait
waiting want warn warning warnings way web weight well were what where whether which while who whole whose why width
window windows within without word work workflow working works would wrap write writing written xml yet yield zero zip
"""
_OF_DATES = b"""
january february march april june july august september october november december jan feb mar apr jun jul aug sep oct
nov dec mon tue wed thu fri sat
"""
WORDS = frozenset((_WIDESPREAD + _OF_DATES).split()) | vocabulary.CODE | vocabulary.PROSE | vocabulary.ORDINARY
