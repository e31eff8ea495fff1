"""Case material: loading a file, whole or in pieces, and the sources that it makes."""

from typing import IO, Any, cast

from rest_framework.serializers import BooleanField, CharField, ChoiceField, DictField, IntegerField

from blindpanel.errors import BadInput
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from blindpanel.web import stashed_file
from blindpanel.web.extensions import check_extension
from deidentify.keys import custody
from deidentify.material import catalogue
from deidentify.material.source import Kind, Role
from deidentify.views.forms import require_roster
from panel.uploads.material import MaterialUpload
from restapi.endpoint import endpoint
from restapi.serializers import Fields, File, gives, secret, takes
from restapi.views.files import FILE, Understood, option_fields

Loading = takes(
    "MaterialUpload",
    **FILE | {"file": File(help_text="CSV, TSV, gzip or zip of it, Parquet, Excel, ODS or JSON.")},
    upload=CharField(required=False, help_text="What `data/material/pieces/` gave. `file` is then the last piece."),
    size=IntegerField(required=False, min_value=1, help_text="With `upload`: the whole file's bytes."),
    file_name=CharField(required=False, help_text="With `upload`, on a strict site: the whole file's name."),
    passphrase=secret(),
    **option_fields(MaterialUpload),
)
Piece = takes(
    "Piece",
    file=File(help_text=f"{stashed_file.PIECE_BYTES:,} bytes of the file. The last piece goes to `data/material/`."),
    piece=IntegerField(min_value=0, help_text="Its place in the file, from 0."),
    upload=CharField(required=False, help_text="For all but the first: what the first gave."),
)
PieceTaken = gives("PieceTaken", upload=CharField(help_text="A secret: the key to the pieces."))
SOURCE: Fields = {
    "id": IntegerField(source="number"),
    "name": CharField(),
    "kind": ChoiceField([kind.value for kind in Kind]),
    "from_tool": BooleanField(help_text="A tool under test produced or selected it, so it is kept from raters."),
    "files": IntegerField(),
    "rows": IntegerField(),
    "people": IntegerField(),
    "first": CharField(help_text="The first day, or empty."),
    "last": CharField(),
    "defines_peers": BooleanField(),
}
Listed = gives("Source", **SOURCE)
Column = gives("SourceColumn", name=CharField(), caption=CharField(), role=ChoiceField([role.value for role in Role]))
Described = gives("DescribedSource", **SOURCE, columns=Column(many=True), peer_column=CharField())
Description = takes(
    "SourceDescription",
    passphrase=secret(),
    name=CharField(required=False),
    from_tool=BooleanField(required=False),
    captions=DictField(child=CharField(allow_blank=True), required=False, help_text="By the column's name."),
    roles=DictField(child=ChoiceField([role.value for role in catalogue.WORD_ROLES]), required=False),
    peer_column=CharField(required=False, allow_blank=True, help_text="A column of facts, or empty for none."),
)
Removal = takes("SourceRemoval", passphrase=secret())


@endpoint(Can.HOLD_KEY, takes=Loading, gives=Understood, once=True)
def load_material(
    actor: Actor,
    passphrase: str,
    dry_run: bool,
    file: bytes,
    upload: str | None = None,
    size: int | None = None,
    file_name: str = "",
    sheet: str | None = None,
    **options: Any,
) -> Any:
    """Load case material, for everyone or for the drawn people.

    With `source`, `earlier` says whether the file joins that source or replaces it. Without, it is about all the
    material, and a file that is kept joins the source with the same columns. No row is added twice.
    """
    material = MaterialUpload(actor)
    pieces = None
    if upload and size:
        stashed_file.put_piece(actor, upload, (size - 1) // stashed_file.PIECE_BYTES, file)
        pieces = stashed_file.StashedFile(actor, upload, size)
        check_extension(file_name, cast(IO[bytes], pieces))
    elif upload or size:
        raise BadInput("For a file that was sent in pieces, give both its upload and its size.")
    table = material.table(cast(IO[bytes], pieces) if pieces else file, sheet)
    key = custody.unlock(actor, passphrase, to=material.key_use)
    people = material.people(key)
    reading, understood = material.read(table, people, options)
    if dry_run:
        understood = material.counted(reading, understood)
    else:
        understood = material.add(reading, people, understood, key)
        if pieces:
            pieces.discard()
    return vars(understood) | {"stored": not dry_run, "columns": table.header, "warnings": table.not_read()}


@endpoint(Can.HOLD_KEY, takes=Piece, gives=PieceTaken)
def send_piece(actor: Actor, file: bytes, piece: int, upload: str = "") -> Any:
    """Send one piece of a large file of case material.

    The pieces wait for six hours, sealed. One that is sent again replaces itself.
    """
    require_unshredded(actor.study)
    require_roster(actor)
    upload = upload or stashed_file.new_ticket()
    stashed_file.put_piece(actor, upload, piece, file)
    return {"upload": upload}


@endpoint(Can.HOLD_KEY, lists=Listed)
def list_sources(actor: Actor) -> Any:
    """List the sources of case material."""
    require_unshredded(actor.study)
    return catalogue.listed(actor.study)


@endpoint(Can.HOLD_KEY, takes=Description, gives=Described)
def describe_source(actor: Actor, source_id: int, passphrase: str, **description: Any) -> Any:
    """Change a source's name, captions or peers.

    What is left out stays. With only the passphrase, it changes nothing and gives the columns.
    """
    key = custody.unlock(actor, passphrase, to="describe_source")
    if not description:
        return catalogue.find_source(catalogue.sources(key), source_id)
    return catalogue.describe_source(actor, key, source_id, **description)


@endpoint(Can.HOLD_KEY, takes=Removal)
def remove_source(actor: Actor, source_id: int, passphrase: str) -> None:
    """Remove a source. Cases that were prepared from it stay as they are."""
    catalogue.remove_source(actor, custody.unlock(actor, passphrase, to="remove_source"), source_id)
