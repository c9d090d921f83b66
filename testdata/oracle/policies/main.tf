data "aws_iam_policy_document" "nothing" {}

data "aws_iam_policy_document" "empty_statement" {
  statement {}
}

data "aws_iam_policy_document" "old_version" {
  version = "2008-10-17"
  statement {
    actions = ["sts:AssumeRole"]
  }
}

data "aws_iam_policy_document" "newer_source" {
  version                 = "2008-10-17"
  source_policy_documents = [data.aws_iam_policy_document.empty_statement.minified_json]
}

data "aws_iam_policy_document" "null_arguments" {
  version                   = null
  policy_id                 = null
  source_policy_documents   = null
  override_policy_documents = []
  statement {
    sid       = null
    actions   = null
    resources = toset(["b", "a"])
  }
}

data "aws_iam_policy_document" "empty_documents" {
  source_policy_documents   = ["", "{}"]
  override_policy_documents = [""]
}

data "aws_iam_policy_document" "empty_members" {
  statement {
    actions   = [""]
    resources = ["", "a"]
  }
  statement {
    actions   = ["", "b", ""]
    resources = [""]
    principals {
      type        = "AWS"
      identifiers = [""]
    }
    condition {
      test     = "Null"
      variable = "k"
      values   = ["", "a"]
    }
  }
}

data "aws_iam_policy_document" "anyone" {
  statement {
    principals {
      type        = "*"
      identifiers = ["*", "*"]
    }
    not_principals {
      type        = "*"
      identifiers = ["*", "a"]
    }
  }
}

data "aws_iam_policy_document" "variables_are_replaced_after_sorting" {
  statement {
    resources = ["a/&{x}", "a/%", "a/$${x}"]
  }
}

data "aws_iam_policy_document" "heredoc" {
  source_policy_documents = [<<-JSON
    {
      "statement": [
        { "Action": ["b", "a", "a"], "Resource": [], "Principal": {}, "Condition": {} },
        { "Action": "\u0041\/é", "Resource": 1, "Principal": "anything", "Condition": { "Bool": { "b": true, "n": 1 } } },
        { "Principal": { "*": ["*"] }, "Condition": { "NumericEquals": { "n": 1 } } }
      ]
    }
  JSON
  ]
}

data "aws_iam_policy_document" "overrides_in_turn" {
  statement {
    sid     = "A"
    actions = ["own"]
  }
  statement {
    sid     = "B"
    actions = ["own"]
  }
  override_policy_documents = [
    jsonencode({ Statement = [{ Sid = "C", Action = "first" }, { Sid = "A", Action = "first" }] }),
    jsonencode({ Statement = [{ Sid = "C", Action = "second" }, { Sid = "C", Action = "third" }] }),
  ]
}

data "aws_iam_policy_document" "each" {
  for_each = { read = ["s3:GetObject"], write = ["s3:PutObject", "s3:DeleteObject"] }
  dynamic "statement" {
    for_each = toset(each.value)
    iterator = action
    content {
      sid     = "${title(each.key)}${trimprefix(action.value, "s3:")}"
      actions = [action.value]
    }
  }
}
