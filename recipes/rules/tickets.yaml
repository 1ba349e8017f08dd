# For support tickets: demo-trainer train --train_file train.txt --rules recipes/rules/tickets.yaml
order_id:
  patterns:
    - '(ORD|A)-\d{5}'
    # Six digits alone could be an amount or a postcode, so the word before them is required.
    - '(?i)\border\s+#?(?P<entity>\d{6})'
email:
  patterns:
    - '[\pL\pN_][\pL\pN_.+-]*@[\pL\pN-]+(\.[\pL\pN-]+)+'
