"""Made-up sheets, dated from today."""

from django.core.files.uploadedfile import SimpleUploadedFile

from frostlane.web.imports import services

HEAD = "编号,装货地,卸货地,货物,重量,温度,装货时间,运费,备注\n"


def row(
    name="C1", origin="郑州", goods="冻肉", weight="6吨", temp="-18", when="后天 8:00-11:00", price="4200", note=""
):
    return f"{name},{origin},武汉,{goods},{weight},{temp},{when},{price},{note}\n"


def file(text, name="货源.csv"):
    return SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)


def received(user, text, kind="cargo", company=None, **answers):
    upload = services.receive(user, kind, company, "sheet", file(text).read())
    services.revise(upload, {}, answers)
    return services.review(upload)


def imported(user, text, kind="cargo", company=None, **answers):
    return received(user, text, kind, company, **answers).save(skip_bad=False)


def states(review):
    return [entry.state for entry in review.preview.entries]
